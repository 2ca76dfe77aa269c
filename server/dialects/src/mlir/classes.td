// Stand-ins for the classes of MLIR's OpBase.td, with only the fields that the rules read.

def ins; def outs; def region; def successor;
def I32; def AnyRegion;
class DerivedAttr;
class Dialect { string name; string cppNamespace; }
class Op<Dialect dialect, string mnemonic> {
  Dialect opDialect = dialect; string opName = mnemonic;
  dag arguments = (ins); dag results = (outs); dag regions = (region); dag successors = (successor);
  string assemblyFormat = ?;
}
class AttrOrTypeDef { string mnemonic = ?; dag parameters = (ins); string assemblyFormat = ?; }
class TypeDef<Dialect owner, string name> : AttrOrTypeDef { Dialect dialect = owner; string cppClassName = name; }

