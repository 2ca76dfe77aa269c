defvar sum = !add(0x1F, -1, Word.Size);
//           ^ function.builtin
//                ^ number
//                      ^ number
//                          ^ variable
//                               ^ variable.member
defvar tree = (set Register:$out, ?);
//             ^ function.call
//                 ^ variable
//                          ^ label
//                                ^ constant.builtin
defvar made = Load<1> /* a /* nested */ class */;
//            ^ type
//                                      ^ comment
defvar body = [{ class }] # "def";
//               ^ string
//                           ^ string
