#pragma once

// Follows host code as far as its values are certain before it runs. Both arms of a run-time condition are
// followed and only what they agree on is kept; whatever a loop assigns is unknown in and after it.

#include "analyzer/launches/known_value.h"
#include "analyzer/launches/variable_uses.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <deque>
#include <map>

namespace culens {

class Interpreter {
public:
  /// One call in progress.
  struct Frame {
    struct State {
      std::map<const clang::ValueDecl*, KnownValue> variables;
      bool reachable = true;
    };

    const clang::FunctionDecl* function = nullptr;
    const VariableUses* uses = nullptr;
    clang::SourceLocation current_call;
    State state;
    std::vector<State> at_break; ///< One for each loop or switch that is open.
    std::optional<KnownValue> result;
    int open_conditions = 0;
    bool may_have_returned = false;
  };

  class Observer {
  public:
    virtual ~Observer() = default;
    /// Whether a call is worth following for what happens in it, even if its result is not.
    [[nodiscard]] virtual bool wantsToFollow(const clang::FunctionDecl& function) = 0;
    virtual void onLaunch(const KnownValue& kernel, const KnownValue& block, const KnownValue& dynamic_shared) = 0;
    /// A call that is not followed. `callee` is null for one through a pointer.
    virtual void onOpaqueCall(const clang::FunctionDecl* callee, const std::vector<KnownValue>& arguments) = 0;
  };

  Interpreter(clang::ASTContext& context, Observer& observer) : context_(context), observer_(observer) {}

  /// Follows a function with unknown arguments. False if it was too much to follow to the end.
  bool run(const clang::FunctionDecl& function);
  [[nodiscard]] const std::deque<Frame>& frames() const { return frames_; }

private:
  using State = Frame::State;

  Frame& frame() { return frames_.back(); }
  static State eitherOf(State left, const State& right);
  bool spend();

  KnownValue invoke(const clang::FunctionDecl& definition, const std::vector<KnownValue>& arguments,
                    const KnownValue& object);
  [[nodiscard]] bool canInvoke(const clang::FunctionDecl* definition) const;
  void execute(const clang::Stmt* statement);
  void declare(const clang::VarDecl& variable);
  void executeIf(const clang::IfStmt& statement);
  void executeSwitch(const clang::SwitchStmt& statement);
  void executeRepeated(const clang::Stmt& statement);
  void leaveBreakable();
  /// Runs `first` or `second` as the condition says, or both if it is unknown.
  void branch(Figure condition, llvm::function_ref<void()> first, llvm::function_ref<void()> second);

  KnownValue evaluate(const clang::Expr* expression);
  KnownValue evaluateByKind(const clang::Expr& expression);
  KnownValue evaluateName(const clang::ValueDecl& name);
  KnownValue evaluateCast(const clang::CastExpr& cast);
  KnownValue evaluateUnary(const clang::UnaryOperator& operation);
  KnownValue evaluateBinary(const clang::BinaryOperator& operation);
  KnownValue evaluateChoice(const clang::ConditionalOperator& choice);
  KnownValue evaluateList(const clang::InitListExpr& list);
  KnownValue evaluateConstruction(const clang::CXXConstructExpr& construction);
  KnownValue evaluateCall(const clang::CallExpr& call);
  std::vector<KnownValue> evaluateAll(llvm::ArrayRef<const clang::Expr*> expressions);
  /// Where the value of a variable, or of a field in one, is kept; null for any other expression.
  KnownValue* slotOf(const clang::Expr& target);
  KnownValue assign(const clang::Expr& target, KnownValue value);

  clang::ASTContext& context_;
  Observer& observer_;
  std::deque<Frame> frames_;
  std::map<const clang::FunctionDecl*, VariableUses> uses_;
  llvm::DenseSet<const clang::VarDecl*> initializing_;
  long budget_ = 0;
};

} // namespace culens
