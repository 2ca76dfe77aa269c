include "Base.td"
// <- keyword.import
//      ^ string.special.path

class Load<bits<4> size, list<Flag> flags = []> : Node<size> {
// <- keyword.type
//    ^ type.definition
//         ^ type.builtin
//                 ^ variable.parameter
//                       ^ type.builtin
//                            ^ type
//                                              ^ punctuation.delimiter
//                                                ^ type
  field int Size = 0;
  // <- keyword.modifier
//      ^ type.builtin
//          ^ variable.member
//               ^ operator
  let Bits{3...0} = 0b1010;
  // <- keyword
//    ^ variable.member
//        ^ punctuation.bracket
//          ^ operator
//                  ^ number
}

multiclass Pair {
// <- keyword.type
//         ^ type.definition
  def NAME#_low : Load<size = 1>;
  // <- keyword
//    ^ variable.builtin
//        ^ operator
//                     ^ variable.parameter
}
defm 2Words : Pair;
// <- keyword
//   ^ constant
//            ^ type
deftype Byte = bits<8>;
// <- keyword.type
//      ^ type.definition
defset list<Load> Loads = {}
// <- keyword
//                ^ constant

foreach index = [0, 1] in
// <- keyword.repeat
//      ^ variable
//                     ^ keyword.repeat
  let Size = 2 in def R#index;
//    ^ variable.member
//             ^ keyword
//                    ^ constant
//                      ^ variable

let append Uses = !sort(r, l, r), Inst{3-0} = 1 in def;
//  ^ keyword.modifier
//         ^ variable.member
//                ^ function.builtin
//                                ^ variable.member

if true then dump "yes"; else assert false, "no";
// <- keyword.conditional
// ^ boolean
//      ^ keyword.conditional
//           ^ keyword.debug
//                       ^ keyword.conditional
//                            ^ keyword.debug

#ifndef GUARD
// <- keyword.directive
//      ^ constant.macro
#define GUARD
// <- keyword.directive.define
#endif
// <- keyword.directive
