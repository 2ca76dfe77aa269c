; A shader with one mistake: the suffix of a dx.op function follows its overloaded argument, and not its result.
target triple = "dxil-pc-shadermodel6.6-library"

define i1 @is_sine_infinite(float %x) {
  %sine = call float @dx.op.unary.f32(i32 13, float %x)
  %infinite = call i1 @dx.op.isSpecialFloat.i1(i32 9, float %sine)
  ret i1 %infinite
}

declare float @dx.op.unary.f32(i32, float)
declare i1 @dx.op.isSpecialFloat.i1(i32, float)
