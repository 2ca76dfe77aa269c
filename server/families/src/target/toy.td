// The target of the examples. It builds on LLVM's Target.td as well as on classes.td.

let Namespace = "Toy" in {
  def R0 : Register<"r0">;
  def R1 : Register<"r1">;
}
def GPR : RegisterClass<"Toy", [i32], 32, (add R0, R1)>;
def Memory : Operand<i32> { let MIOperandInfo = (ops GPR:$base, i32imm:$offset); }
def Address : ComplexPattern<i32, 2, "selectAddress">;

class Inst<dag results, dag operands, string assembly, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = results;
  let InOperandList = operands;
  let AsmString = assembly;
  let Pattern = pattern;
}
def ADD : Inst<(outs GPR:$rd), (ins GPR:$lhs, GPR:$rhs), "add $rd, $lhs, $rhs"> { bits<8> Inst = 1; }
def LOAD : Inst<(outs GPR:$rd), (ins Memory:$place), "load $rd, $place"> { bits<8> Inst = 2; }

defm : RemapAllTargetPseudoPointerOperands<GPR>;
def ToyInstructions : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstructions; }

