// Stand-ins for the classes of LLVM's Target.td, with only the fields that the rules read.

def ins; def outs; def ops; def set; def node; def srcvalue; def variable_ops;
class ValueType;
def i32 : ValueType;
class SDPatternOperator;
def null_frag : SDPatternOperator;
class SDNode : SDPatternOperator;
def add : SDNode; def shl : SDNode; def imm : SDNode; def load : SDNode;
class PatFrags<dag operands, list<dag> bodies> : SDPatternOperator { dag Operands = operands; list<dag> Fragments = bodies; }
class ComplexPattern<ValueType type, int count, string function> { ValueType Ty = type; int NumOperands = count; string SelectFunc = function; }

class Register<string name> { string AsmName = name; string Namespace = ""; }
class RegisterClass<string space, list<ValueType> types, int alignment, dag members> {
  string Namespace = space; list<ValueType> RegTypes = types; int Alignment = alignment; dag MemberList = members;
}
class Operand<ValueType type> { ValueType Type = type; dag MIOperandInfo = (ops); }
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> { dag DefaultOps = defaults; }
def i32imm : Operand<i32>;

class Instruction {
  string Namespace = "";
  dag OutOperandList; dag InOperandList;
  string AsmString = ""; string Constraints = "";
  list<dag> Pattern;
  bit isPseudo = false;
}
class Pattern<dag source, list<dag> results> { dag PatternToMatch = source; list<dag> ResultInstrs = results; }
class Pat<dag source, dag result> : Pattern<source, [result]>;

def instregex;
class SchedReadWrite;
class SchedMachineModel;
def NoSchedModel : SchedMachineModel;
class InstRW<list<SchedReadWrite> costs, dag instructions> {
  list<SchedReadWrite> OperandReadWrites = costs;
  dag Instrs = instructions;
  SchedMachineModel SchedModel;
}

class InstrInfo;
class AsmWriter { int Variant = 0; }
class Target { InstrInfo InstructionSet; list<AsmWriter> AssemblyWriters = [AsmWriter<>]; }

multiclass RemapAllTargetPseudoPointerOperands<RegisterClass pointers> { def : InstrInfo; assert !initialized(pointers), ""; }

