// Four DXIL operations, with just enough of the schema of LLVM's DXIL.td to stand alone.
// One of them has a mistake that TableGen accepts.

class Version<int major, int minor> {
  int Major = major;
  int Minor = minor;
}
foreach minor = 0...9 in
  def DXIL1_ # minor : Version<1, minor>;

class DXILOpParamType;
def OverloadTy : DXILOpParamType;
def Int1Ty : DXILOpParamType;
def Int32Ty : DXILOpParamType;
def HalfTy : DXILOpParamType;
def FloatTy : DXILOpParamType;
def DoubleTy : DXILOpParamType;

class DXILOpClass;
def isSpecialFloat : DXILOpClass;
def makeDouble : DXILOpClass;
def unary : DXILOpClass;

class DXILShaderStage;
def all_stages : DXILShaderStage;

class DXILAttribute;
def ReadNone : DXILAttribute;

class Since<Version version> { Version dxil_version = version; }
class Overloads<Version version, list<DXILOpParamType> types> : Since<version> {
  list<DXILOpParamType> overload_types = types;
}
class Stages<Version version, list<DXILShaderStage> allowed> : Since<version> {
  list<DXILShaderStage> shader_stages = allowed;
}
class Attributes<Version version, list<DXILAttribute> added> : Since<version> {
  list<DXILAttribute> fn_attrs = added;
}

class DXILOp<int number, DXILOpClass family> {
  string Doc = "";
  int OpCode = number;
  DXILOpClass OpClass = family;
  list<DXILOpParamType> arguments = [];
  DXILOpParamType result;
  list<Overloads> overloads = [];
  list<Stages> stages;
  list<Attributes> attributes = [];
}

def IsInf : DXILOp<9, isSpecialFloat> {
  let Doc = "Tells whether a number is infinite.";
  let arguments = [OverloadTy];
  let result = Int1Ty;
  let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_9, [HalfTy, FloatTy]>];
  let stages = [Stages<DXIL1_0, [all_stages]>];
  let attributes = [Attributes<DXIL1_0, [ReadNone]>];
}

def Cos : DXILOp<12, unary> {
  let Doc = "The cosine of an angle in radians.";
  let arguments = [OverloadTy];
  let result = OverloadTy;
  let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
  let stages = [Stages<DXIL1_0, [all_stages]>];
  let attributes = [Attributes<DXIL1_0, [ReadNone]>];
}

def Sin : DXILOp<13, unary> {
  let Doc = "The sine of an angle in radians.";
  let arguments = [OverloadTy];
  let result = OverloadTy;
  let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
  let stages = [Stages<DXIL1_0, [all_stages]>];
  let attributes = [Attributes<DXIL1_0, [ReadNone]>];
}

def MakeDouble : DXILOp<101, makeDouble> {
  let Doc = "Joins two 32-bit halves into a double.";
  let arguments = [Int32Ty, Int32Ty];
  let result = DoubleTy;
  let stages = [Stages<DXIL1_0, [all_stages]>];
  let attributes = [Attributes<DXIL1_0, [ReadNone]>];
}
