#pragma once

// Follows host code without running it. Both arms of a run-time condition are followed, and their values joined
// into a choice. A short loop is followed pass by pass; after any other, what it changes is unknown.

#include "analyzer/launches/flow/memory.h"
#include "analyzer/launches/flow/solver.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <set>

namespace culens {

class Interpreter {
public:
  /// What is known at one point of one path.
  struct State {
    Contents contents;
    const Decision* path = nullptr;
    Value result; ///< Of the call or the choice that the path is leaving.
    bool reachable = true;
  };

  /// Where the paths that leave a loop or a switch early wait.
  struct JumpTarget {
    std::vector<State> broken;
    std::vector<State> continued;
    bool is_loop = false;
  };

  /// One call in progress. The outermost has no function.
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    clang::SourceLocation current_call;
    Value self;
    llvm::DenseMap<const void*, const Address*>
        objects; ///< By their variables, or the expressions of temporaries.
    std::vector<State> returned;
    std::deque<JumpTarget> targets;
    std::map<const clang::LabelDecl*, std::vector<State>> at_labels;
  };

  /// A function as a value, and the depth of the call in which the source names it.
  struct NamedFunction {
    const clang::FunctionDecl* function = nullptr;
    std::size_t depth = 0;
    bool operator==(const NamedFunction&) const = default;
  };

  /// `launching` functions are always followed, and the others as long as that is cheap. `system` and `runtime`
  /// functions change none of the program's global variables, and those of the CUDA runtime keep no pointer.
  enum class Role : std::uint8_t { launching, helper, system, runtime };

  class Observer {
  public:
    virtual ~Observer() = default;
    [[nodiscard]] virtual Role roleOf(const clang::FunctionDecl& function) = 0;
    [[nodiscard]] virtual bool neverChanges(const clang::VarDecl& variable) = 0;
    /// Whether a statement that Clang could not read may change the variable.
    [[nodiscard]] virtual bool isSpoiled(const clang::VarDecl& variable) = 0;
    /// `configuration` is what stands in the `<<<>>>`: grid, block, shared memory and stream.
    virtual void onLaunch(const clang::CUDAKernelCallExpr& call, Value kernel, llvm::ArrayRef<Value> configuration,
                          llvm::ArrayRef<Value> arguments) = 0;
    /// True if the call was one that the observer knows, and needs nothing more.
    virtual bool onRuntimeCall(const clang::CallExpr& call, llvm::ArrayRef<Value> arguments) = 0;
    /// The function is handed to code out of sight, or is called and cannot be followed.
    virtual void onLost(const clang::FunctionDecl& function) = 0;
  };

  Interpreter(clang::ASTContext& context, Observer& observer);

  /// Follows a function with unknown arguments, or a global variable's initializer. False if it was too much to
  /// follow to the end.
  /// With `past_returns`, no `if` of the function itself that ends in a `return` is taken to be decided.
  bool run(const clang::Decl& entry, bool past_returns = false);

  [[nodiscard]] const std::deque<Frame>& frames() const { return frames_; }
  [[nodiscard]] State& state() { return state_; }
  [[nodiscard]] Terms& terms() { return terms_; }
  [[nodiscard]] Memory& memory() { return memory_; }
  /// Whether the path so far rests on a `goto` that could not be followed.
  [[nodiscard]] bool isAstray() const;
  /// Whether another path has jumped past this point, by a `return`, a `break` or the like.
  [[nodiscard]] bool mayHaveLeft() const;
  /// What a pointer or a reference refers to.
  [[nodiscard]] Value load(Value pointer);
  /// Null if the number stands for no function.
  [[nodiscard]] const NamedFunction* functionAt(Wide number) const;
  /// Every function that the term may stand for.
  [[nodiscard]] std::vector<NamedFunction> functionsIn(const Term* term) const;

private:
  using Action = llvm::function_ref<Value()>;

  // interpreter.cpp: paths and variables.
  Frame& frame() { return frames_.back(); }
  bool proceed();
  [[nodiscard]] std::optional<IntegerType> integerTypeOf(clang::QualType type) const;
  State assuming(State state, const Term* condition, bool holds);
  void join(State other);
  void joinAll(std::vector<State> others);
  /// Runs `first` or `second` as the condition says, or both if it is not known.
  Value branch(const Term* condition, Action first, Action second);
  const Term* guardSince(const Decision* path, const Decision* start);
  const Term* anyCondition() { return terms_.unknown(bool_type); }
  const Address& objectFor(const void* owner, Origin origin = Origin::other);
  Value temporary(const clang::Expr& owner, Value value);
  Value locate(const clang::ValueDecl& variable);
  Value locateLasting(const clang::VarDecl& variable);
  void declare(const clang::VarDecl& variable);
  Value read(Value pointer, const clang::Expr& source);
  void write(Value pointer, Value value, clang::QualType type);
  void lose(Value value) { memory_.lose(state_.contents, value); }

  // statements.cpp
  void execute(const clang::Stmt* statement);
  void executeSwitch(const clang::SwitchStmt& statement);
  void executeLoop(Action test, const clang::Stmt* body, Action step, bool tests_first = true,
                   bool may_be_capped = false);
  void executeRangeLoop(const clang::CXXForRangeStmt& loop);
  void executePass(const clang::Stmt* body);
  void executeTry(const clang::CXXTryStmt& statement);
  void jump(std::vector<State>& target);
  bool hasIrregularJumps(const clang::FunctionDecl& definition);

  // expressions.cpp. An lvalue evaluates to its address.
  Value evaluate(const clang::Expr* expression);
  Value valueOf(const clang::Expr* expression);
  const Term* conditionOf(const clang::Expr* expression);
  const Term* truthOf(Value value, const clang::Expr& source);
  std::optional<Value> fold(const clang::Expr& expression);
  Value valueOfConstant(const clang::APValue& constant, clang::QualType type);
  std::optional<Value> foldCall(const clang::FunctionDecl& definition, llvm::ArrayRef<Value> arguments);
  Value evaluateByKind(const clang::Expr& expression);
  Value evaluateName(const clang::ValueDecl& name);
  Value evaluateMember(const clang::MemberExpr& member);
  Value evaluateCast(const clang::CastExpr& cast);
  Value evaluateUnary(const clang::UnaryOperator& operation);
  Value evaluateBinary(const clang::BinaryOperator& operation);
  Value evaluateChoice(const clang::ConditionalOperator& choice);
  Value evaluateList(const clang::InitListExpr& list);
  Value evaluateLambda(const clang::LambdaExpr& lambda);

  // arithmetic.cpp
  Value convert(Value value, clang::QualType type);
  Value round(Value value, bool upwards);
  Value reinterpret(Value pointer, clang::QualType from, clang::QualType to);
  Value compute(clang::BinaryOperatorKind kind, Value left, Value right, clang::QualType type);
  Value advance(Value pointer, Value distance, clang::QualType element);

  // calls.cpp
  Value evaluateCall(const clang::CallExpr& call);
  std::optional<Value> evaluateKnownCall(const clang::CallExpr& call, const clang::FunctionDecl& callee,
                                         Value self, llvm::ArrayRef<Value> arguments);
  void initialize(const Address& target, const clang::Expr* initializer, bool is_base = false);
  std::vector<Value> evaluateAll(llvm::ArrayRef<const clang::Expr*> expressions);
  std::optional<Value> follow(const clang::FunctionDecl& callee, Value self, llvm::ArrayRef<Value> arguments);
  Value invoke(const clang::FunctionDecl& definition, Value self, llvm::ArrayRef<Value> arguments,
               Origin origin = Origin::other);
  void passOutOfSight(const clang::FunctionDecl* callee, Value self, llvm::ArrayRef<const clang::Expr*> written,
                      llvm::ArrayRef<Value> arguments);

  clang::ASTContext& context_;
  Observer& observer_;
  Terms terms_;
  Memory memory_;
  State state_;
  std::deque<Frame> frames_;
  Decisions decisions_;
  std::vector<NamedFunction> functions_;
  llvm::DenseMap<const clang::VarDecl*, const Address*> lasting_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> irregular_;
  std::map<std::pair<const clang::FunctionDecl*, std::vector<Wide>>, std::optional<Value>> constant_calls_;
  std::set<std::pair<const clang::FunctionDecl*, std::ptrdiff_t>>
      too_costly_;                              ///< With that many constant arguments.
  llvm::DenseSet<const clang::Stmt*> uncapped_; ///< The bodies of loops that did not end soon after all.
  long steps_ = 0;
  long last_step_ = 0;
  long jumps_ = 0;
  long launches_ = 0;
  bool in_helper_ = false;
  bool past_returns_ = false;
};

/// A function that returns a constant reference to a number, as std::min does, is taken to return the number.
[[nodiscard]] bool isConstantNumberReference(clang::QualType type);

} // namespace culens
