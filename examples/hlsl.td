// A small table of HLSL functions, with the class and field names of Clang's HLSLIntrinsics.td.
//
//   tdlens signatures examples/hlsl.td --name sqrt
//
// Add DoubleTy to Reals, or delete an Availability, to see a finding.

class HLSLArgType;
class HLSLReturnType;

class HLSLType<string spelling> : HLSLArgType, HLSLReturnType {
  string Name = spelling;
  bit Is16Bit = 0;
  bit IsConditionally16Bit = 0;
}

// The shape of the overload, with another element type.
class VaryingShape<HLSLType element> : HLSLArgType, HLSLReturnType {
  HLSLType ElementType = element;
}

class ShaderModel<int first, int second> {
  int Major = first;
  int Minor = second;
}

class MatDim<int height, int width> {
  int Rows = height;
  int Cols = width;
}

class HLSLBuiltin<string function, string alias = ""> {
  string Name = function;
  string Builtin = alias;
  code Body = "";
  list<HLSLArgType> Args = [];
  HLSLReturnType ReturnType;
  list<HLSLType> VaryingTypes = [];
  bit VaryingScalar = 0;
  list<int> VaryingVecSizes = [];
  list<MatDim> VaryingMatDims = [];
  bit IsConvergent = 0;
  ShaderModel Availability = ShaderModel<0, 0>;
}

// The element type and the shape of the overload.
def Varying : HLSLArgType, HLSLReturnType;

def BoolTy : HLSLType<"bool">;
def IntTy : HLSLType<"int">;
def UIntTy : HLSLType<"uint">;
def FloatTy : HLSLType<"float">;
def DoubleTy : HLSLType<"double">;
let IsConditionally16Bit = 1 in
def HalfTy : HLSLType<"half">;
let Is16Bit = 1 in
def UInt16Ty : HLSLType<"uint16_t">;

def SM6_0 : ShaderModel<6, 0>;
def SM6_4 : ShaderModel<6, 4>;

defvar Reals = [HalfTy, FloatTy];

class Unary<string function, string alias> : HLSLBuiltin<function, alias> {
  let Args = [Varying];
  let ReturnType = Varying;
  let VaryingScalar = 1;
  let VaryingVecSizes = [2, 3, 4];
}

def square_root : Unary<"sqrt", "__builtin_elementwise_sqrt"> {
  let VaryingTypes = Reals;
  let VaryingMatDims = [MatDim<2, 2>, MatDim<3, 3>, MatDim<4, 4>];
}

def is_nan : Unary<"isnan", ""> {
  let Body = "return p0 != p0;";
  let ReturnType = VaryingShape<BoolTy>;
  let VaryingTypes = Reals;
}

def packed_dot : HLSLBuiltin<"dot4add_u8packed", "__builtin_hlsl_dot4add_u8packed"> {
  let Args = [UIntTy, UIntTy, UIntTy];
  let ReturnType = UIntTy;
  let Availability = SM6_4;
}

def wave_sum : Unary<"WaveActiveSum", "__builtin_hlsl_wave_active_sum"> {
  let VaryingTypes = [UInt16Ty, IntTy, UIntTy, FloatTy];
  let IsConvergent = 1;
  let Availability = SM6_0;
}
