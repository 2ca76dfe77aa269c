class Load<Flag flag> : Node {
//    ^ definition.class
//         ^ reference.type
//                      ^ reference.class
  int Size = Sized<1>.Size;
//    ^ definition.field
//           ^ reference.class
}
multiclass Pair { def _low; }
//         ^ definition.class
//                    ^ definition.constant
defm Word : Pair;
//   ^ definition.constant
//          ^ reference.class
deftype Byte = bits<8>;
//      ^ definition.type
defset list<Load> Loads = {}
//                ^ definition.constant
defvar Width = 8;
//     ^ definition.constant
