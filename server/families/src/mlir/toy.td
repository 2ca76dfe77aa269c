// The dialect of the examples. It builds on MLIR's OpBase.td as well as on classes.td.

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
}
class Toy_Op<string name> : Op<Toy_Dialect, name>;

