/* The dispatch loop. The common case of each instruction is done in place; all else is a call. */
#include "runtime/vm/number.h"
#include "runtime/vm/vm.h"

#define INLINE static inline __attribute__((always_inline))
#define USUALLY(condition) __builtin_expect(condition, 1)

INLINE void set_value(Value *target, Value value) {
    copy_value(target, &value);
}

INLINE const Value *global_at(Vm *vm, const Module *module, uint32_t number) {
    if (module->globals.items[number].type == VALUE_ABSENT) {
        vm_fail(vm, "'%s' is used before it has a value",
                symbol_text(vm->context, module->global_names.items[number]));
    }
    return &module->globals.items[number];
}

static void unpack(Vm *vm, Value *places, Value source, uint32_t count) {
    Cursor cursor = {source, 0};
    uint32_t found = 0;
    for (Value element; found <= count && cursor_next(vm, &cursor, &element); found++) {
        if (found < count) {
            places[found] = element;
        }
    }
    if (found != count) {
        vm_fail(vm, "%u names need %u values, not %s", count, count, describe_value(vm, source));
    }
}

INLINE bool are_both(ValueType type, const Value *left, const Value *right) {
    return left->type == type && right->type == type;
}

/* Returns false where the result is not that simple. */
INLINE bool calculate_small(Opcode opcode, int64_t left, int64_t right, int64_t *result) {
    if (opcode == OP_FLOOR_DIVIDE || opcode == OP_MODULO) {
        const bool is_simple = (uint64_t)left <= UINT32_MAX && (uint64_t)right - 1 < UINT32_MAX;
        *result = !is_simple            ? 0
                  : opcode == OP_MODULO ? (uint32_t)left % (uint32_t)right
                                        : (uint32_t)left / (uint32_t)right;
        return is_simple;
    }
    return opcode == OP_ADD        ? !__builtin_add_overflow(left, right, result)
           : opcode == OP_SUBTRACT ? !__builtin_sub_overflow(left, right, result)
                                   : !__builtin_mul_overflow(left, right, result);
}

INLINE void calculate(Vm *vm, Opcode opcode, Value *target, const Value *left, const Value *right) {
    int64_t result = 0;
    if (USUALLY(are_both(VALUE_INTEGER, left, right) &&
                calculate_small(opcode, left->integer, right->integer, &result))) {
        set_value(target, integer_value(result));
    } else if (opcode <= OP_MULTIPLY && are_both(VALUE_REAL, left, right)) {
        set_value(target, real_value(opcode == OP_ADD        ? left->real + right->real
                                     : opcode == OP_SUBTRACT ? left->real - right->real
                                                             : left->real * right->real));
    } else {
        set_value(target, arithmetic(vm, opcode, *left, *right));
    }
}

INLINE void calculate_with(Vm *vm, Opcode opcode, Value *target, const Value *left, int64_t right) {
    int64_t result = 0;
    if (USUALLY(left->type == VALUE_INTEGER &&
                calculate_small(opcode, left->integer, right, &result))) {
        set_value(target, integer_value(result));
    } else {
        set_value(target, arithmetic(vm, opcode, *left, integer_value(right)));
    }
}

INLINE bool equal(Vm *vm, const Value *left, const Value *right) {
    return USUALLY(are_both(VALUE_INTEGER, left, right)) ? left->integer == right->integer
                                                         : values_equal(vm, *left, *right);
}

INLINE bool is_below(Vm *vm, const Value *left, const Value *right, bool or_equal) {
    if (USUALLY(are_both(VALUE_INTEGER, left, right))) {
        return or_equal ? left->integer <= right->integer : left->integer < right->integer;
    }
    return values_compare(vm, *left, *right) < (or_equal ? 1 : 0);
}

INLINE bool holds(Vm *vm, const Value *value) {
    return USUALLY(value->type == VALUE_BOOLEAN) ? value->boolean : is_true(vm, *value);
}

/* NULL unless it is a list with such a position. */
INLINE Value *element_at(const Value *list, const Value *position) {
    const bool is_there = list->type == VALUE_LIST && position->type == VALUE_INTEGER &&
                          (uint64_t)position->integer < list->list->count;
    return is_there ? &list->list->items[position->integer] : NULL;
}

INLINE void get_part(Vm *vm, Value *target, const Value *container, const Value *key,
                     bool is_field) {
    const Value *element = is_field ? NULL : element_at(container, key);
    if (element != NULL) {
        copy_value(target, element);
        return;
    }
    const Value found = container->type == VALUE_MAP ? map_get(vm, container->map, *key) : ABSENT;
    set_value(target, found.type != VALUE_ABSENT
                          ? found
                          : (is_field ? value_get_field : value_get_index)(vm, *container, *key));
}

INLINE void set_part(Vm *vm, const Value *container, const Value *key, const Value *value) {
    Value *element = element_at(container, key);
    if (element != NULL && vm->tests_running == 0) {
        copy_value(element, value);
    } else {
        value_set_index(vm, *container, *key, *value);
    }
}

INLINE bool advance(Vm *vm, Value *loop) {
    if (loop[0].type == VALUE_RANGE) {
        const IntegerRange *range = loop[0].range;
        set_value(&loop[2],
                  integer_value((int64_t)((uint64_t)range->first +
                                          (uint64_t)loop[1].integer * (uint64_t)range->step)));
        return (uint64_t)loop[1].integer++ < range->count;
    }
    if (element_at(&loop[0], &loop[1]) != NULL) {
        copy_value(&loop[2], &loop[0].list->items[loop[1].integer++]);
        return true;
    }
    Cursor cursor = {loop[0], loop[1].integer};
    const bool has_next = cursor_next(vm, &cursor, &loop[2]);
    loop[1].integer = cursor.position;
    return has_next;
}

/* Every loop passes here, and all live values are in registers. */
INLINE void take_turn(Vm *vm) {
    spend_work(vm->context, STEPS_PER_TURN);
    collect_if_due(vm);
}

/* Does what `begin_call` would, where nothing about the call is special. */
INLINE bool enter_plainly(Vm *vm, Value *callee, Instruction instruction) {
    if (callee->type != VALUE_CLOSURE) {
        return false;
    }
    const Function *function = callee->closure->function;
    Value *top = callee + 1 + function->register_count;
    if (instruction.second != function->parameters.count || instruction.third > 0 ||
        top > vm->highest_used || callee[1].type == VALUE_ABSENT ||
        vm->frames.count == vm->frames.capacity || vm->frames.count == CALL_DEPTH_LIMIT) {
        return false;
    }
    CallFrame *frame = &vm->frames.items[vm->frames.count++];
    *frame = (CallFrame){callee->closure, function->code.items, callee + 1,
                         frame[-1].top > top ? frame[-1].top : top};
    return true;
}

INLINE void leave_frame(Vm *vm, const Value *result) {
    Value *registers = vector_pop(&vm->frames).registers;
    if (vm->open_upvalues != NULL) {
        close_upvalues(vm, registers);
    }
    while (vm->catchers.count > 0 && vector_last(&vm->catchers).frame_count > vm->frames.count) {
        vm->catchers.count--;
    }
    copy_value(&registers[-1], result);
}

/* The jump that usually follows a comparison is taken at once. */
INLINE const Instruction *decide(Value *target, bool truth, Instruction instruction,
                                 const Instruction *next, const Instruction *code) {
    target->type = VALUE_BOOLEAN;
    target->integer = 0;
    target->boolean = truth;
    if (next->opcode != OP_JUMP_IF_FALSE || next->first != instruction.first) {
        return next;
    }
    return truth ? next + 1 : code + next->wide;
}

#define FIRST (&registers[instruction.first])
#define SECOND (&registers[instruction.second])
#define THIRD (&registers[instruction.third])

/* Whatever can run a script may move the frames, so the newest is found afresh each time. */
#define SAVE_PLACE() (vector_last(&vm->frames).next = next)
#define LOAD_FRAME()                                                                               \
    (closure = vector_last(&vm->frames).closure, registers = vector_last(&vm->frames).registers,   \
     next = vector_last(&vm->frames).next, code = closure->function->code.items,                   \
     module = closure->function->module)

void execute(Vm *vm, uint32_t frame_count) {
    const Closure *closure = NULL;
    const Module *module = NULL;
    const Instruction *code = NULL;
    const Instruction *next = NULL;
    Value *registers = NULL;
    LOAD_FRAME();
    for (;;) {
        const Instruction instruction = *next++;
        switch ((Opcode)instruction.opcode) {
        case OP_MOVE:
            copy_value(FIRST, SECOND);
            continue;
        case OP_CONSTANT:
            copy_value(FIRST, &module->constants.items[instruction.wide]);
            continue;
        case OP_GET_GLOBAL:
            SAVE_PLACE();
            copy_value(FIRST, global_at(vm, module, instruction.wide));
            continue;
        case OP_SET_GLOBAL:
            SAVE_PLACE();
            check_changeable(vm, &module->handle->object);
            copy_value(&module->globals.items[instruction.wide], FIRST);
            continue;
        case OP_GET_UPVALUE:
            copy_value(FIRST, closure->upvalues[instruction.second]->place);
            continue;
        case OP_SET_UPVALUE:
            SAVE_PLACE();
            check_changeable(vm, &closure->upvalues[instruction.second]->object);
            copy_value(closure->upvalues[instruction.second]->place, FIRST);
            continue;
        case OP_CLOSURE:
            SAVE_PLACE();
            set_value(FIRST, make_closure(vm, module->functions.items[instruction.wide],
                                          &vector_last(&vm->frames)));
            continue;
        case OP_CLOSE:
            close_upvalues(vm, FIRST);
            continue;
        case OP_LIST:
            SAVE_PLACE();
            set_value(FIRST, list_value(vm));
            continue;
        case OP_APPEND:
            SAVE_PLACE();
            list_push(vm, FIRST->list, *SECOND);
            continue;
        case OP_MAP:
            SAVE_PLACE();
            set_value(FIRST, map_value(vm));
            continue;
        case OP_JOIN:
            SAVE_PLACE();
            set_value(FIRST, values_join(vm, SECOND, instruction.third));
            continue;
        case OP_UNPACK:
            SAVE_PLACE();
            unpack(vm, FIRST, *SECOND, instruction.third);
            continue;
        case OP_GET_INDEX:
            SAVE_PLACE();
            get_part(vm, FIRST, SECOND, THIRD, false);
            continue;
        case OP_SET_INDEX:
            SAVE_PLACE();
            set_part(vm, FIRST, SECOND, THIRD);
            continue;
        case OP_GET_FIELD:
            SAVE_PLACE();
            get_part(vm, FIRST, SECOND, THIRD, true);
            continue;
        case OP_GET_NAMED:
            SAVE_PLACE();
            get_part(vm, FIRST, SECOND, &module->constants.items[instruction.third], true);
            continue;
        case OP_ADD_NUMBER:
            SAVE_PLACE();
            calculate_with(vm, OP_ADD, FIRST, SECOND, instruction.third);
            continue;
        case OP_SUBTRACT_NUMBER:
            SAVE_PLACE();
            calculate_with(vm, OP_SUBTRACT, FIRST, SECOND, instruction.third);
            continue;
        case OP_MULTIPLY_NUMBER:
            SAVE_PLACE();
            calculate_with(vm, OP_MULTIPLY, FIRST, SECOND, instruction.third);
            continue;
        case OP_ADD:
            SAVE_PLACE();
            calculate(vm, OP_ADD, FIRST, SECOND, THIRD);
            continue;
        case OP_SUBTRACT:
            SAVE_PLACE();
            calculate(vm, OP_SUBTRACT, FIRST, SECOND, THIRD);
            continue;
        case OP_MULTIPLY:
            SAVE_PLACE();
            calculate(vm, OP_MULTIPLY, FIRST, SECOND, THIRD);
            continue;
        case OP_FLOOR_DIVIDE:
            SAVE_PLACE();
            calculate(vm, OP_FLOOR_DIVIDE, FIRST, SECOND, THIRD);
            continue;
        case OP_MODULO:
            SAVE_PLACE();
            calculate(vm, OP_MODULO, FIRST, SECOND, THIRD);
            continue;
        case OP_DIVIDE:
        case OP_POWER:
            SAVE_PLACE();
            set_value(FIRST, arithmetic(vm, (Opcode)instruction.opcode, *SECOND, *THIRD));
            continue;
        case OP_NEGATE:
            SAVE_PLACE();
            set_value(FIRST, arithmetic(vm, OP_SUBTRACT, integer_value(0), *SECOND));
            continue;
        case OP_NOT:
            SAVE_PLACE();
            next = decide(FIRST, !holds(vm, SECOND), instruction, next, code);
            continue;
        case OP_EQUAL:
            SAVE_PLACE();
            next = decide(FIRST, equal(vm, SECOND, THIRD), instruction, next, code);
            continue;
        case OP_NOT_EQUAL:
            SAVE_PLACE();
            next = decide(FIRST, !equal(vm, SECOND, THIRD), instruction, next, code);
            continue;
        case OP_LESS:
            SAVE_PLACE();
            next = decide(FIRST, is_below(vm, SECOND, THIRD, false), instruction, next, code);
            continue;
        case OP_LESS_OR_EQUAL:
            SAVE_PLACE();
            next = decide(FIRST, is_below(vm, SECOND, THIRD, true), instruction, next, code);
            continue;
        case OP_CONTAINS:
            SAVE_PLACE();
            next = decide(FIRST, value_contains(vm, *SECOND, *THIRD), instruction, next, code);
            continue;
        case OP_JUMP:
            SAVE_PLACE();
            take_turn(vm);
            next = code + instruction.wide;
            if (next->opcode == OP_NEXT) { /* the head of a loop is done at once */
                vector_last(&vm->frames).next = next + 1;
                next = advance(vm, &registers[next->first]) ? next + 1 : code + next->wide;
            }
            continue;
        case OP_JUMP_IF_TRUE:
        case OP_JUMP_IF_FALSE:
            SAVE_PLACE();
            next = holds(vm, FIRST) == (instruction.opcode == OP_JUMP_IF_TRUE)
                       ? code + instruction.wide
                       : next;
            continue;
        case OP_JUMP_IF_GIVEN:
            next = FIRST->type != VALUE_ABSENT ? code + instruction.wide : next;
            continue;
        case OP_NEXT:
            SAVE_PLACE();
            next = advance(vm, FIRST) ? next : code + instruction.wide;
            continue;
        case OP_METHOD:
            SAVE_PLACE();
            choose_method(vm, FIRST, module->constants.items[instruction.wide]);
            continue;
        case OP_CALL:
            SAVE_PLACE();
            take_turn(vm);
            if (enter_plainly(vm, FIRST, instruction) ||
                begin_call(vm, FIRST, instruction.second, instruction.third)) {
                LOAD_FRAME();
            }
            continue;
        case OP_RETURN:
            leave_frame(vm, FIRST);
            if (vm->frames.count == frame_count) {
                return;
            }
            LOAD_FRAME();
            continue;
        case OP_TRY:
            SAVE_PLACE();
            vector_push(vm->arena, &vm->catchers,
                        (Catcher){vm->frames.count, FIRST, code + instruction.wide});
            continue;
        case OP_END_TRY:
            vm->catchers.count--;
            continue;
        case OP_THROW:
            SAVE_PLACE();
            throw_value(vm, *FIRST);
        }
        __builtin_unreachable();
    }
}
