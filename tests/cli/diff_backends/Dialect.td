// A small dialect with rewrite patterns, for mlir-tblgen's backends.
include "mlir/IR/OpBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/PatternBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Toy_Dialect : Dialect {
  let name = "toy";
  let cppNamespace = "::toy";
  let summary = "A toy";
}
class Toy_Op<string name, list<Trait> traits = []> : Op<Toy_Dialect, name, traits>;

def Up : I32EnumAttrCase<"Up", 0, "up">;
def Down : I32EnumAttrCase<"Down", 1, "down">;
def Even : I32EnumAttrCase<"Even", 4, "even">;
def Rounding : I32EnumAttr<"Rounding", "how to round", [Up, Down, Even]> {
  let cppNamespace = "::toy";
}

def Toy_BoxType : TypeDef<Toy_Dialect, "Box"> {
  let mnemonic = "box";
  let parameters = (ins "unsigned":$width, "unsigned":$height);
  let assemblyFormat = "`<` $width `,` $height `>`";
}
def Toy_UnitType : TypeDef<Toy_Dialect, "Unit"> {
  let mnemonic = "unit";
}

def AddOp : Toy_Op<"add", [Pure, Commutative]> {
  let summary = "Adds";
  let description = [{
    Adds two numbers.
  }];
  let arguments = (ins I32:$lhs, I32:$rhs);
  let results = (outs I32:$sum);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}
def NegOp : Toy_Op<"neg", [Pure]> {
  let arguments = (ins AnyTypeOf<[I32, I64]>:$value);
  let results = (outs I32:$result);
  let hasFolder = 1;
}
def RoundOp : Toy_Op<"round"> {
  let arguments = (ins F32:$value, Rounding:$mode, ConfinedAttr<I32Attr, [IntMinValue<2>]>:$digits);
  let results = (outs F32:$result);
  let extraClassDeclaration = [{ bool isExact(); }];
}

def HasOneUse : Constraint<CPred<"$0.hasOneUse()">, "has one use">;
multiclass Twice<Op op> {
  def : Pat<(NegOp (op $a, $b)), (op $b, $a)>;
}
def : Pat<(NegOp (NegOp $a)), (replaceWithValue $a)>;
def : Pat<(NegOp (NegOp:$inner $a)), (AddOp $a, $a), [(HasOneUse $inner)]>;
defm : Twice<AddOp>;
def : Pat<(AddOp $a, (NegOp $b)), (AddOp $b, $a), [], [], (addBenefit 2)>;
def Named : Pat<(AddOp (NegOp $a), $b), (AddOp $b, $a)>;
