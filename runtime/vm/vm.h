/* One interpreter: its stack, its objects and its library. */
#ifndef VLOT_VM_VM_H
#define VLOT_VM_VM_H

#include "runtime/base/diagnostic.h"
#include "runtime/vm/bytecode.h"

enum {
    STACK_SIZE = 1 << 20, /* values; pages that are never used cost nothing */
    CALL_DEPTH_LIMIT = 100000,
    STEPS_PER_TURN = 10, /* a call, a jump, or one element of a value */
    REENTRY_LIMIT = 100, /* scripts called from C, as by imports and tests, use the C stack */
};

/* What a builtin's C function receives. */
typedef struct {
    Vm *vm;
    const Builtin *builtin;
    const Value *arguments; /* one for each parameter, absent where it was not given */
    uint32_t count;
} Call;

/* What a builtin can do, which decides who may call it. */
typedef enum {
    PURE,       /* anyone, even a `where` test */
    CONFINED,   /* any script, even in a sandbox */
    UNCONFINED, /* looks outside the sandbox, so only a script that is not in one */
    PRIVILEGED, /* writes or runs something, so only a trusted script */
} Effects;

/* A builtin as it is written beside its C code. Its help text feeds `help` and the manual. */
typedef struct {
    const char *signature; /* as in "f(needed, optional?, ...)"; `%` marks the compiler's own */
    Value (*function)(const Call *call);
    const char *help;
    Effects effects;
} BuiltinDefinition;

/*
 * A builtin as a script's value. Each has a twin, and an untrusted module is compiled against the
 * twins, which refuse privileged calls. So such a module never holds the real builtin, and gains
 * nothing by handing a function to trusted code.
 */
struct Builtin {
    const BuiltinDefinition *definition;
    Symbol name;
    Parameters parameters;
    const Builtin *untrusted; /* the twin; NULL in the twin itself */
};

static inline bool has_trusted_caller(const Call *call) {
    return call->builtin->untrusted != NULL;
}

/* One active call of a script's function. Its registers are a window on the VM's stack. */
typedef struct {
    const Closure *closure;
    const Instruction *next;
    Value *registers;
    Value *top; /* the end of the stack that this frame and its callers use */
} CallFrame;

/* An active `try`: how many frames to keep, and where its `catch` begins. */
typedef struct {
    uint32_t frame_count;
    Value *error; /* the register that receives the error */
    const Instruction *target;
} Catcher;

struct Grammar;

/*
 * The compiler and the readers of other formats, as callbacks: `runtime/` must not include `lang/`.
 */
typedef struct {
    Module *(*compile)(Vm *vm, const Source *source, bool is_trusted);
    bool (*is_foreign_grammar)(const char *path);
    void (*import_grammar)(struct Grammar *grammar, const Source *source, const char *ending,
                           bool is_lenient);
    void (*import_sync)(struct Grammar *grammar, const Source *source, bool is_tree_grammar);
    /* Reads text as a term or a bag. */
    const Term *(*read_term)(Arena *arena, const Source *source, TermKind kind);
    /* Reads a formula in NLTK's notation, or a term in Prolog's. */
    const Term *(*read_formula)(Arena *arena, const Source *source, bool is_prolog);
} Frontend;

/*
 * All the state of one interpreter. The collector's roots are the stack, the open upvalues,
 * `library`, `modules`, `kept`, `arguments` and `thrown`.
 */
struct Vm {
    Context *context;
    Arena *arena;
    Frontend frontend;

    Value *stack, *highest_used;
    VECTOR(CallFrame) frames;
    VECTOR(Catcher) catchers;
    Upvalue *open_upvalues;
    uint32_t reentries;
    uint32_t tests_running;      /* `where` tests and feature templates, which must be pure */
    struct Collector *collector; /* takes the features of the template that is running */

    Value thrown; /* absent unless the current failure is a script's `throw` */

    struct Page *pages;
    Object *free_cells[SIZE_CLASSES];
    Object *gray; /* marked objects whose parts are not marked yet */
    size_t next_collection;
    bool collects_always; /* for testing the collector */

    Values library;
    Symbols library_names;
    Table library_numbers;
    Map *modules;              /* by path */
    List *kept;                /* whatever C code must keep alive */
    Value arguments;           /* of the script */
    bool is_silent;            /* what is printed is discarded */
    bool trusts_files;         /* commands give the scripts that they load all rights */
    struct Image *early_image; /* which a command has opened, and nothing has loaded yet; or NULL */
    const char *early_path;
    Interner patterns; /* regular expressions that are kept compiled, each with its place */
    VECTOR(const struct Regex *) regexes;
    int exit_status;
};

Vm *vm_create(Context *context, Frontend frontend);
void vm_destroy(Vm *vm);

void vm_define(Vm *vm, Symbol name, Value value);
void vm_define_builtins(Vm *vm, const BuiltinDefinition *definitions, size_t count);

/* Absent where the library has no such name. */
Value vm_find(const Vm *vm, Symbol name);

Value vm_call(Vm *vm, Value callee, const Value *arguments, uint32_t count);
void vm_run_module(Vm *vm, Module *module);

/* The innermost place in a user's script. */
Location vm_location(const Vm *vm);

/* An error or a warning as a map with its range. `text` is its report, which `mark` describes. */
Value diagnostic_value(Vm *vm, const char *severity, const char *text, Mark mark);

/* A list of those for the context's failure. */
Value failure_diagnostics(Vm *vm);
Location frame_location(const CallFrame *frame);

#define vm_fail(vm, ...) fail((vm)->context, FAILURE_ERROR, NOWHERE, __VA_ARGS__)

/* Call this only where every live value is in a register or another root. */
static inline void collect_if_due(Vm *vm) {
    if (vm->context->memory_used > vm->next_collection) {
        collect_garbage(vm);
    }
}

/* Fails if a `where` test is about to change something that it did not make. */
_Noreturn void fail_on_impurity(Vm *vm, const char *action);
static inline void check_changeable(Vm *vm, const Object *object) {
    if (vm->tests_running > 0 && !object->is_from_test) {
        fail_on_impurity(vm, "change a value from outside it");
    }
}

/* call.c, for the dispatch loop. Returns true if a frame was pushed, else sets the result. */
bool begin_call(Vm *vm, Value *callee, uint32_t count, uint32_t named_count);
void choose_method(Vm *vm, Value *callee, Value name);
Value make_closure(Vm *vm, const Function *function, const CallFrame *frame);
void close_upvalues(Vm *vm, const Value *first);

/* execute.c: runs until only `frame_count` frames are left. */
void execute(Vm *vm, uint32_t frame_count);

/* error.c */
_Noreturn void throw_value(Vm *vm, Value value);

/* Resumes at the nearest `catch` above `frame_count` frames, or adds a trace and returns false. */
bool catch_failure(Vm *vm, uint32_t frame_count);

#endif
