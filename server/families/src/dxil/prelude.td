// Just enough of the interface of LLVM's DXIL.td for examples and tests. The prelude of the intrinsics comes first.

def int_sin : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
def int_cos : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;

class Version<int major, int minor> {
  int Major = major;
  int Minor = minor;
}
foreach minor = 0...9 in
  def DXIL1_ # minor : Version<1, minor>;

class DXILOpParamType;
foreach name = ["Overload", "Void", "Int1", "Int8", "Handle", "ResBind", "ResProps", "SplitDouble"] in
  def name # Ty : DXILOpParamType;
foreach wrapper = ["", "ResRet", "CBufRet"] in
  foreach name = ["Half", "Float", "Double", "Int16", "Int32", "Int64"] in
    def wrapper # name # Ty : DXILOpParamType;

class DXILOpClass;
foreach name = ["annotateHandle", "atomicBinOp", "barrier", "binary", "bufferLoad", "bufferStore", "createHandle",
                "discard", "dot2", "dot4AddPacked", "isSpecialFloat", "makeDouble", "sample", "splitDouble", "threadId",
                "unary", "unaryBits", "waveActiveBit", "waveAnyTrue", "waveGetLaneIndex", "future", "UnknownOpClass"] in
  def name : DXILOpClass;

class DXILShaderStage;
foreach name = ["amplification", "compute", "library", "mesh", "node", "pixel", "vertex", "all_stages", "removed"] in
  def name : DXILShaderStage;

class DXILAttribute;
foreach name = ["ReadNone", "ReadOnly", "NoDuplicate", "NoReturn"] in
  def name : DXILAttribute;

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

class IntrinArgSelectType;
foreach name = ["Index", "I8", "I32"] in
  def IntrinArgSelect_ # name : IntrinArgSelectType;
class IntrinArgSelect<IntrinArgSelectType kind, int number> {
  IntrinArgSelectType type = kind;
  int value = number;
}
class IntrinArgIndex<int number> : IntrinArgSelect<IntrinArgSelect_Index, number>;
class IntrinArgI8<int number> : IntrinArgSelect<IntrinArgSelect_I8, number>;
class IntrinArgI32<int number> : IntrinArgSelect<IntrinArgSelect_I32, number>;
class IntrinSelect<Intrinsic source, list<IntrinArgSelect> picks = []> {
  Intrinsic intrinsic = source;
  list<IntrinArgSelect> arg_selects = picks;
}

class DXILOp<int number, DXILOpClass family> {
  string Doc = "";
  int OpCode = number;
  DXILOpClass OpClass = family;
  list<IntrinSelect> intrinsics = [];
  list<DXILOpParamType> arguments = [];
  DXILOpParamType result;
  list<Overloads> overloads = [];
  list<Stages> stages;
  list<Attributes> attributes = [];
}
