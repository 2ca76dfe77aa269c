// The classes of an OpenCL table and a few types, under the names that Clang's table gives them.

class Version<int n> { int ID = n; }
class AddressSpace<string s> { string Name = s; }
class FunctionExtension<string s> { string ExtName = s; }
class TypeExtension<string s> { string ExtName = s; }
class QualType<string s, bit b = 0> { string TypeExpr = s; bit IsAbstract = b; }
class IntList<string s, list<int> l> { string Name = s; list<int> List = l; }

def CLAll : Version<0>;
foreach n = [10, 11, 12, 20, 30] in def CL#n : Version<!mul(n, 10)>;
foreach s = ["Private", "Global", "Local", "Constant", "Generic"] in
  def s#AS : AddressSpace<"clang::LangAS::opencl_" # !tolower(s)>;
def FuncExtOpenCLCGenericAddressSpace : FunctionExtension<"__opencl_c_generic_address_space">;
def FuncExtOpenCLCNamedAddressSpaceBuiltins : FunctionExtension<"__opencl_c_named_address_space_builtins">;
def FuncExtOpenCLCReadWriteImages : FunctionExtension<"__opencl_c_read_write_images">;

class Type<string s, QualType q> {
  string Name = s; QualType QTExpr = q; TypeExtension Extension = TypeExtension<"">;
  int VecWidth = 1; string AccessQualifier = ""; string AddrSpace = "clang::LangAS::Default";
  bit IsPointer = 0; bit IsConst = 0; bit IsVolatile = 0;
}
class Wrapper<Type t> : Type<t.Name, t.QTExpr> {
  let Extension = t.Extension; let VecWidth = t.VecWidth; let AccessQualifier = t.AccessQualifier;
  let AddrSpace = t.AddrSpace; let IsPointer = t.IsPointer; let IsConst = t.IsConst; let IsVolatile = t.IsVolatile;
}
class VectorType<Type t, int n> : Wrapper<t> { let VecWidth = n; }
class PointerType<Type t, AddressSpace a = PrivateAS> : Wrapper<t> { let IsPointer = 1; let AddrSpace = a.Name; }
class ConstType<Type t> : Wrapper<t> { let IsConst = 1; }
class VolatileType<Type t> : Wrapper<t> { let IsVolatile = 1; }
class ImageType<Type t, string a> : Wrapper<t> {
  let QTExpr = QualType<t.QTExpr.TypeExpr # a # "Ty">; let AccessQualifier = a; let VecWidth = 0;
}
class TypeList<list<Type> l> { list<Type> List = l; }
class GenericType<string s, TypeList l, IntList v> : Type<s, QualType<"null", 1>> {
  TypeList TypeList = l; IntList VectorList = v; let VecWidth = 0;
}

def Attr { list<bit> None = [0, 0, 0]; list<bit> Pure = [1, 0, 0]; list<bit> Const = [0, 1, 0]; list<bit> Convergent = [0, 0, 1]; }
class Builtin<string s, list<Type> l, list<bit> a = Attr.None> {
  string Name = s; list<Type> Signature = l; FunctionExtension Extension = FunctionExtension<"">;
  bit IsPure = a[0]; bit IsConst = a[1]; bit IsConv = a[2];
  Version MinVersion = CL10; Version MaxVersion = CLAll;
}

class Named<string s, bit abstract = 0> : Type<s, QualType<"Context." # s, abstract>>;
foreach s = ["Void", "Bool", "Char", "Short", "Int", "UInt", "Long", "Float"] in def s : Named<!tolower(s)>;
let Extension = TypeExtension<"cl_khr_fp64"> in def Double : Named<"double">;
let Extension = TypeExtension<"cl_khr_fp16"> in def Half : Named<"half">;
def StorageHalf : Named<"__half">;
foreach s = ["Size", "PtrDiff", "UIntPtr", "Event"] in def s : Named<!tolower(s) # "_t">;
foreach s = ["Int", "Float"] in def Atomic#s : Named<"atomic_" # !tolower(s)>;
def AtomicUIntPtr : Named<"atomic_uintptr_t">;
foreach s = ["Image2d", "Image3d"] in def s : Named<!tolower(s) # "_t", 1>;

def Vec1 : IntList<"Vec1", [1]>;
def VecNoScalar : IntList<"VecNoScalar", [2, 3, 4, 8, 16]>;
def VecAndScalar : IntList<"VecAndScalar", [1] # VecNoScalar.List>;
def TLFloat : TypeList<[Float, Double, Half]>;
def TLSignedInts : TypeList<[Char, Short, Int, Long]>;
def FGenType1 : GenericType<"FGenType1", TLFloat, Vec1>;
def FGenTypeN : GenericType<"FGenTypeN", TLFloat, VecAndScalar>;
def SGenTypeN : GenericType<"SGenTypeN", TLSignedInts, VecAndScalar>;
foreach t = [Int, Float] in foreach v = [VecAndScalar, VecNoScalar] in
  def GenType#t#v : GenericType<"GenType" # t # v, TypeList<[t]>, v>;
