// Just enough of the interface of LLVM's Intrinsics.td for examples and tests.

class LLVMType { int Number = ?; }
class LLVMMatchType<int number> : LLVMType { let Number = number; }
class LLVMVectorElementType<int number> : LLVMMatchType<number>;
class LLVMScalarOrSameVectorWidth<int number, LLVMType element> : LLVMMatchType<number> { LLVMType Element = element; }
foreach name = ["void", "i1", "i8", "i16", "i32", "i64", "half", "float", "double", "ptr", "v4f32",
                "any", "anyint", "anyfloat", "anyptr", "anyvector", "vararg"] in
  def llvm_ # name # _ty : LLVMType;

class IntrinsicProperty;
foreach name = ["NoMem", "ReadMem", "WriteMem", "ArgMemOnly", "InaccessibleMemOnly", "Convergent", "HasSideEffects",
                "NoDuplicate", "NoReturn", "WillReturn", "TriviallyScalarizable"] in
  def Intr # name : IntrinsicProperty;

class AttrIndex<int number> { int Value = number; }
def RetIndex : AttrIndex<0>;
class ArgIndex<int number> : AttrIndex<!add(number, 1)>;
class ImmArg<AttrIndex index> : IntrinsicProperty { int ArgNo = index.Value; }
class NoCapture<AttrIndex index> : IntrinsicProperty { int ArgNo = index.Value; }
class NoUndef<AttrIndex index> : IntrinsicProperty { int ArgNo = index.Value; }
class Returned<AttrIndex index> : IntrinsicProperty { int ArgNo = index.Value; }

class Intrinsic<list<LLVMType> results, list<LLVMType> parameters = [], list<IntrinsicProperty> properties = [],
                string spelling = ""> {
  string LLVMName = spelling;
  string TargetPrefix = "";
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = parameters;
  list<IntrinsicProperty> IntrProperties = properties;
}
