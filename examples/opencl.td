// A small table of OpenCL builtins that needs no include. It has no findings.
//
//   tdlens signatures examples/opencl.td --name fmax
//
// Hover over a `def`, `Reals` or `RealN` to see what each stands for. For a
// finding, change the last `RealN` of `fmax` to `WholeN`.

// Classes. Their names and fields are those that Clang's generator reads.

class Version<int id> { int ID = id; }
def CLAll : Version<0>;
def CL10 : Version<100>;
def CL12 : Version<120>;
def CL20 : Version<200>;

class AddressSpace<string space> { string Name = "clang::LangAS::" # space; }
def DefaultAS : AddressSpace<"Default">;
def PrivateAS : AddressSpace<"opencl_private">;
def GlobalAS : AddressSpace<"opencl_global">;
def LocalAS : AddressSpace<"opencl_local">;
def ConstantAS : AddressSpace<"opencl_constant">;
def GenericAS : AddressSpace<"opencl_generic">;

class AbstractExtension<string macros> { string ExtName = macros; }
class FunctionExtension<string macros> : AbstractExtension<macros>;
class TypeExtension<string macros> : AbstractExtension<macros>;
def Always : FunctionExtension<"">;
def WithGeneric : FunctionExtension<"__opencl_c_generic_address_space">;
def WithoutGeneric : FunctionExtension<"__opencl_c_named_address_space_builtins">;
def CoreType : TypeExtension<"">;

class QualType<string expression, bit abstract = false> {
  string TypeExpr = expression;
  bit IsAbstract = abstract;
}

class Type<string name, QualType expression> {
  string Name = name;
  QualType QTExpr = expression;
  TypeExtension Extension = CoreType;
  int VecWidth = 1;
  string AccessQualifier = "";
  string AddrSpace = DefaultAS.Name;
  bit IsConst = false;
  bit IsVolatile = false;
  bit IsPointer = false;
}

// A copy of `inner`, of which each wrapper changes one thing.
class Like<Type inner> : Type<inner.Name, inner.QTExpr> {
  let Extension = inner.Extension;
  let VecWidth = inner.VecWidth;
  let AccessQualifier = inner.AccessQualifier;
  let AddrSpace = inner.AddrSpace;
  let IsConst = inner.IsConst;
  let IsVolatile = inner.IsVolatile;
  let IsPointer = inner.IsPointer;
}
class VectorType<Type element, int width> : Like<element> { let VecWidth = width; }
class ConstType<Type inner> : Like<inner> { let IsConst = true; }
class VolatileType<Type inner> : Like<inner> { let IsVolatile = true; }
class PointerType<Type pointee, AddressSpace space = DefaultAS> : Like<pointee> {
  let IsPointer = true;
  let AddrSpace = space.Name;
}
class ImageType<Type image, string access> : Like<image> {
  let QTExpr = QualType<image.QTExpr.TypeExpr # access # "Ty">;
  let AccessQualifier = access;
}

class TypeList<list<Type> members> { list<Type> List = members; }
class IntList<string name, list<int> widths> {
  string Name = name;
  list<int> List = widths;
}
class GenericType<string name, TypeList elements, IntList widths> : Type<name, QualType<"null", true>> {
  TypeList TypeList = elements;
  IntList VectorList = widths;
  let VecWidth = 0;
}

def Attr {
  list<bit> None = [false, false, false];
  list<bit> Pure = [true, false, false];
  list<bit> Const = [false, true, false];
  list<bit> Convergent = [false, false, true];
}

class Builtin<string name, list<Type> types, list<bit> attributes = Attr.None> {
  string Name = name;
  list<Type> Signature = types;  // the result, then the parameters
  FunctionExtension Extension = Always;
  Version MinVersion = CL10;
  Version MaxVersion = CLAll;
  bit IsPure = attributes[0];
  bit IsConst = attributes[1];
  bit IsConv = attributes[2];
}

// Types.

class Scalar<string name, string member> : Type<name, QualType<"Context." # member>>;
def Void : Scalar<"void", "VoidTy">;
def Int : Scalar<"int", "IntTy">;
def UInt : Scalar<"uint", "UnsignedIntTy">;
def Size : Scalar<"size_t", "getSizeType()">;
def Float : Scalar<"float", "FloatTy">;
def Double : Scalar<"double", "DoubleTy"> { let Extension = TypeExtension<"cl_khr_fp64">; }
def Half : Scalar<"half", "HalfTy"> { let Extension = TypeExtension<"cl_khr_fp16">; }
// Needs no extension, and may only stand behind a pointer.
def StorageHalf : Scalar<"__half", "HalfTy">;
def AtomicInt : Scalar<"atomic_int", "getAtomicType(Context.IntTy)">;
def Image2d : Type<"image2d_t", QualType<"Context.OCLImage2d", true>>;

def Reals : TypeList<[Float, Double, Half]>;
def Wholes : TypeList<[Int, UInt]>;
def AnyWidth : IntList<"AnyWidth", [1, 2, 3, 4, 8, 16]>;
def Vectors : IntList<"Vectors", [2, 3, 4, 8, 16]>;
def Scalars : IntList<"Scalars", [1]>;

def RealN : GenericType<"RealN", Reals, AnyWidth>;
def RealVector : GenericType<"RealVector", Reals, Vectors>;
def Real : GenericType<"Real", Reals, Scalars>;
def WholeN : GenericType<"WholeN", Wholes, AnyWidth>;

// Builtins.

def : Builtin<"get_global_id", [Size, UInt], Attr.Const>;

foreach name = ["cos", "sin", "sqrt"] in
  def : Builtin<name, [RealN, RealN], Attr.Const>;

def : Builtin<"fmax", [RealN, RealN, RealN], Attr.Const>;
def : Builtin<"fmax", [RealVector, RealVector, Real], Attr.Const>;

let MinVersion = CL12 in
  def : Builtin<"popcount", [WholeN, WholeN], Attr.Const>;

multiclass ThroughPointer<list<AddressSpace> spaces> {
  foreach space = spaces in {
    def : Builtin<"fract", [RealN, RealN, PointerType<RealN, space>]>;
    def : Builtin<"vload_half", [Float, Size, PointerType<ConstType<StorageHalf>, space>], Attr.Pure>;
    def : Builtin<"vstore_half", [Void, Float, Size, PointerType<StorageHalf, space>]>;
  }
}
let Extension = WithoutGeneric in
  defm : ThroughPointer<[GlobalAS, LocalAS, PrivateAS]>;
let Extension = WithGeneric in
  defm : ThroughPointer<[GenericAS]>;

let MinVersion = CL20, Extension = WithGeneric in
  def : Builtin<"atomic_init", [Void, PointerType<VolatileType<AtomicInt>, GenericAS>, Int]>;

def : Builtin<"write_imagef", [Void, ImageType<Image2d, "WO">, VectorType<Int, 2>, VectorType<Float, 4>]>;
