// A small target for llvm-tblgen's backends. Several patterns match the same nodes, so their order decides.
include "llvm/Target/Target.td"

def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Multiplication">;
def FeatureWide : SubtargetFeature<"wide", "HasWide", "true", "Wide immediates", [FeatureMul]>;
def HasMul : Predicate<"Subtarget->hasMul()">, AssemblerPredicate<(all_of FeatureMul), "mul">;
def HasWide : Predicate<"Subtarget->hasWide()">;
def : ProcessorModel<"small", NoSchedModel, []>;
def : ProcessorModel<"large", NoSchedModel, [FeatureMul, FeatureWide]>;

class ToyReg<bits<16> number, string name> : Register<name> {
  let HWEncoding = number;
  let Namespace = "Toy";
}
def R0 : ToyReg<0, "r0">;
def R1 : ToyReg<1, "r1">;
def R2 : ToyReg<2, "r2">;
def SP : ToyReg<3, "sp">, DwarfRegNum<[3]>;
def GPR : RegisterClass<"Toy", [i32], 32, (add R0, R1, R2, SP)>;
def Low : RegisterClass<"Toy", [i32], 32, (add R0, R1)>;

def imm8 : Operand<i32>, ImmLeaf<i32, [{ return isInt<8>(Imm); }]> {
  let PrintMethod = "printImm8";
  let DecoderMethod = "decodeImm8";
}

class ToyInst<bits<4> opcode, dag results, dag operands, string assembly, list<dag> pattern> : Instruction {
  field bits<16> Inst = 0;
  bits<2> rd;
  bits<2> lhs;
  let Inst{15-12} = opcode;
  let Inst{11-10} = rd;
  let Inst{9-8} = lhs;
  let Namespace = "Toy";
  let Size = 2;
  let OutOperandList = results;
  let InOperandList = operands;
  let AsmString = assembly;
  let Pattern = pattern;
}
class RegReg<bits<4> opcode, string name, list<dag> pattern = []>
    : ToyInst<opcode, (outs GPR:$rd), (ins GPR:$lhs, GPR:$rhs), name # " $rd, $lhs, $rhs", pattern> {
  bits<2> rhs;
  let Inst{1-0} = rhs;
}
class RegImm<bits<4> opcode, string name>
    : ToyInst<opcode, (outs GPR:$rd), (ins GPR:$lhs, imm8:$imm), name # " $rd, $lhs, $imm", []> {
  bits<8> imm;
  let Inst{7-0} = imm;
}

def ADD : RegReg<1, "add", [(set GPR:$rd, (add GPR:$lhs, GPR:$rhs))]> { let isCommutable = 1; }
def SUB : RegReg<2, "sub", [(set GPR:$rd, (sub GPR:$lhs, GPR:$rhs))]>;
def OR : RegReg<3, "or">;
def XOR : RegReg<4, "xor">;
def ADDI : RegImm<5, "addi">;
def ORI : RegImm<6, "ori">;
let Predicates = [HasMul], Defs = [R2, SP] in
def MUL : RegReg<7, "mul", [(set GPR:$rd, (mul GPR:$lhs, GPR:$rhs))]>;

multiclass Shift<SDNode node, Instruction wide> {
  def : Pat<(node GPR:$a, GPR:$b), (wide GPR:$a, GPR:$b)>, Requires<[HasWide]>;
  def : Pat<(node GPR:$a, GPR:$b), (OR GPR:$a, GPR:$b)>, Requires<[HasMul]>;
}
def : Pat<(or GPR:$a, GPR:$b), (OR GPR:$a, GPR:$b)>, Requires<[HasWide]>;
def : Pat<(or GPR:$a, GPR:$b), (XOR GPR:$a, GPR:$b)>, Requires<[HasMul]>;
def : Pat<(add GPR:$a, imm8:$b), (ADDI GPR:$a, imm8:$b)>;
def : Pat<(xor GPR:$a, -1), (SUB (ORI GPR:$a, 0), GPR:$a)>;
def First : Pat<(and GPR:$a, GPR:$b), (XOR GPR:$a, GPR:$b)>, Requires<[HasWide]>;
def Second : Pat<(and GPR:$a, GPR:$b), (ADD GPR:$a, GPR:$b)>, Requires<[HasMul]>;
defm : Shift<shl, ADD>;
defm : Shift<srl, SUB>;
def : InstAlias<"mov $rd, $lhs", (ORI GPR:$rd, GPR:$lhs, 0)>;
def : InstAlias<"copy $rd, $lhs", (ORI GPR:$rd, GPR:$lhs, 0)>;

def CC_Toy : CallingConv<[CCIfType<[i8, i16], CCPromoteToType<i32>>, CCAssignToReg<[R0, R1]>, CCAssignToStack<4, 4>]>;

defm : RemapAllTargetPseudoPointerOperands<GPR>;
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
