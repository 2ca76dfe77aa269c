// The classes of an HLSL table and its types, under the names that Clang's table gives them.

class HLSLArgType;
class HLSLReturnType;
class HLSLType<string s> : HLSLArgType, HLSLReturnType { string Name = s; bit Is16Bit = 0; bit IsConditionally16Bit = 0; }
class VaryingShape<HLSLType t> : HLSLArgType, HLSLReturnType { HLSLType ElementType = t; }
class VectorType<HLSLType t, int n> : HLSLArgType, HLSLReturnType { HLSLType ElementType = t; int Size = n; }
class ShaderModel<int a, int b> { int Major = a; int Minor = b; }
class MatDim<int r, int c> { int Rows = r; int Cols = c; }

def VoidTy : HLSLReturnType;
def Varying : HLSLArgType, HLSLReturnType;
def VaryingElemType : HLSLArgType, HLSLReturnType;
foreach s = ["Bool", "Int", "UInt", "Float", "Double"] in def s#Ty : HLSLType<!tolower(s)>;
foreach s = ["Int64", "UInt64"] in def s#Ty : HLSLType<!tolower(s) # "_t">;
let Is16Bit = 1 in foreach s = ["Int16", "UInt16"] in def s#Ty : HLSLType<!tolower(s) # "_t">;
let IsConditionally16Bit = 1 in def HalfTy : HLSLType<"half">;
def NoSM : ShaderModel<0, 0>;
foreach n = 0...9 in def SM6_#n : ShaderModel<6, n>;

class HLSLBuiltin<string s, string b = ""> {
  string Name = s; string Builtin = b; string DetailFunc = ""; code Body = ""; list<string> ParamNames = [];
  HLSLReturnType ReturnType = VoidTy; list<HLSLArgType> Args = []; list<HLSLType> VaryingTypes = [];
  bit VaryingScalar = 0; list<int> VaryingVecSizes = []; bit VaryingLongVector = 0; list<MatDim> VaryingMatDims = [];
  bit IsConvergent = 0; ShaderModel Availability = NoSM;
}
class HLSLOneArgBuiltin<string s, string b> : HLSLBuiltin<s, b> {
  let Args = [Varying]; let ReturnType = Varying; let VaryingScalar = 1; let VaryingVecSizes = [2, 3, 4];
}

