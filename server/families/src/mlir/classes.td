// Stand-ins for the classes of MLIR's OpBase.td, with only the fields that the rules read.

def ins; def outs; def region; def successor;
class Constraint; class TypeConstraint : Constraint; class Region;
def I32 : TypeConstraint; def I32Attr : Constraint; def AnyRegion : Region;
class Trait;
class TraitList<list<Trait> inner> : Trait { list<Trait> traits = inner; }
class MemoryEffect;
def MemWrite : MemoryEffect;
class MemoryEffects<list<MemoryEffect> all> : Trait { list<MemoryEffect> effects = all; }
def NoMemoryEffect : MemoryEffects<[]>;
def Pure : TraitList<[NoMemoryEffect]>;
class OpVariable<Constraint kind, list<MemoryEffect> all> { Constraint constraint = kind; list<MemoryEffect> decorators = all; }
class Arg<Constraint kind, string text = "", list<MemoryEffect> all = []> : OpVariable<kind, all> { string summary = text; }
class DerivedAttr;
class Dialect { string name; string cppNamespace; }
class Op<Dialect dialect, string mnemonic, list<Trait> properties = []> {
  Dialect opDialect = dialect; string opName = mnemonic; list<Trait> traits = properties;
  dag arguments = (ins); dag results = (outs); dag regions = (region); dag successors = (successor);
  string assemblyFormat = ?;
}
class AttrOrTypeDef { string mnemonic = ?; dag parameters = (ins); string assemblyFormat = ?; }
class TypeDef<Dialect owner, string name> : AttrOrTypeDef { Dialect dialect = owner; string cppClassName = name; }

