class Scaled<int factor, int twice = factor> : Base<factor> {
//               ^ variable.parameter
//                                   ^ variable.parameter
//                                                  ^ variable.parameter
  int Size = !mul(factor, unknown);
//                ^ variable.parameter
//                        ^ variable
  list<int> Sizes = [Size, other.factor];
//          ^ variable.member
//                   ^ variable.member
//                               ^ variable.member
  let factor = factor;
//    ^ variable.member
//             ^ variable.parameter
}

def : Base<factor>;
//         ^ variable

multiclass Many<int count> {
  foreach count = [1] in def : Base<count>;
//        ^ variable
//                                  ^ variable
  def : Base<count>;
//           ^ variable.parameter
}
