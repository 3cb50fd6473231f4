/* The dispatch loop. Integer arithmetic is done in place; all else is a call. */
#include "runtime/vm/number.h"
#include "runtime/vm/vm.h"

static Value get_global(Vm *vm, const Module *module, uint32_t number) {
    if (module->globals.items[number].type == VALUE_ABSENT) {
        vm_fail(vm, "'%s' is used before it has a value",
                symbol_text(vm->context, module->global_names.items[number]));
    }
    return module->globals.items[number];
}

static Value join(Vm *vm, const Value *parts, uint32_t count) {
    Text text = {.arena = arena_open(vm->context)};
    for (uint32_t i = 0; i < count; i++) {
        value_write(vm, &text, parts[i]);
    }
    const Value joined = string_value(vm, text_slice(&text));
    arena_close(text.arena);
    return joined;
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

static inline bool are_small(Value left, Value right) {
    return left.type == VALUE_INTEGER && right.type == VALUE_INTEGER;
}

static inline Value add(Vm *vm, Value left, Value right) {
    int64_t sum = 0;
    return are_small(left, right) && !__builtin_add_overflow(left.integer, right.integer, &sum)
               ? integer_value(sum)
               : arithmetic(vm, OP_ADD, left, right);
}

static inline Value subtract(Vm *vm, Value left, Value right) {
    int64_t difference = 0;
    return are_small(left, right) &&
                   !__builtin_sub_overflow(left.integer, right.integer, &difference)
               ? integer_value(difference)
               : arithmetic(vm, OP_SUBTRACT, left, right);
}

static inline bool equal(Vm *vm, Value left, Value right) {
    return are_small(left, right) ? left.integer == right.integer : values_equal(vm, left, right);
}

static inline int order(Vm *vm, Value left, Value right) {
    return are_small(left, right) ? (left.integer > right.integer) - (left.integer < right.integer)
                                  : values_compare(vm, left, right);
}

static inline bool holds(Vm *vm, Value value) {
    return value.type == VALUE_BOOLEAN ? value.boolean : is_true(vm, value);
}

static bool advance(Vm *vm, Value *loop) {
    Cursor cursor = {loop[0], loop[1].integer};
    const bool has_next = cursor_next(vm, &cursor, &loop[2]);
    loop[1].integer = cursor.position;
    return has_next;
}

/* Every loop passes here, and all live values are in registers. */
static inline void take_turn(Vm *vm) {
    spend_work(vm->context, STEPS_PER_TURN);
    collect_if_due(vm);
}

static void leave_frame(Vm *vm, Value result) {
    Value *registers = vector_pop(&vm->frames).registers;
    if (vm->open_upvalues != NULL) {
        close_upvalues(vm, registers);
    }
    while (vm->catchers.count > 0 && vector_last(&vm->catchers).frame_count > vm->frames.count) {
        vm->catchers.count--;
    }
    registers[-1] = result;
}

static inline void jump_if(CallFrame *frame, bool condition, uint32_t target) {
    if (condition) {
        frame->next = frame->closure->function->code.items + target;
    }
}

#define FIRST (registers[instruction.first])
#define SECOND (registers[instruction.second])
#define THIRD (registers[instruction.third])

/* Runs the newest frame until it calls or returns. */
static void execute_frame(Vm *vm) {
    CallFrame *frame = &vector_last(&vm->frames);
    Value *const registers = frame->registers;
    const Function *function = frame->closure->function;
    const Module *module = function->module;
    for (;;) {
        const Instruction instruction = *frame->next++;
        switch ((Opcode)instruction.opcode) {
        case OP_MOVE:
            FIRST = SECOND;
            break;
        case OP_CONSTANT:
            FIRST = module->constants.items[instruction.wide];
            break;
        case OP_GET_GLOBAL:
            FIRST = get_global(vm, module, instruction.wide);
            break;
        case OP_SET_GLOBAL:
            check_changeable(vm, &module->handle->object);
            module->globals.items[instruction.wide] = FIRST;
            break;
        case OP_GET_UPVALUE:
            FIRST = *frame->closure->upvalues[instruction.second]->place;
            break;
        case OP_SET_UPVALUE:
            check_changeable(vm, &frame->closure->upvalues[instruction.second]->object);
            *frame->closure->upvalues[instruction.second]->place = FIRST;
            break;
        case OP_CLOSURE:
            FIRST = make_closure(vm, module->functions.items[instruction.wide], frame);
            break;
        case OP_CLOSE:
            close_upvalues(vm, &FIRST);
            break;
        case OP_LIST:
            FIRST = list_value(vm);
            break;
        case OP_APPEND:
            list_push(vm, FIRST.list, SECOND);
            break;
        case OP_MAP:
            FIRST = map_value(vm);
            break;
        case OP_JOIN:
            FIRST = join(vm, &SECOND, instruction.third);
            break;
        case OP_UNPACK:
            unpack(vm, &FIRST, SECOND, instruction.third);
            break;
        case OP_GET_INDEX:
            FIRST = value_get_index(vm, SECOND, THIRD);
            break;
        case OP_SET_INDEX:
            value_set_index(vm, FIRST, SECOND, THIRD);
            break;
        case OP_GET_FIELD:
            FIRST = value_get_field(vm, SECOND, THIRD);
            break;
        case OP_ADD:
            FIRST = add(vm, SECOND, THIRD);
            break;
        case OP_SUBTRACT:
            FIRST = subtract(vm, SECOND, THIRD);
            break;
        case OP_MULTIPLY:
        case OP_DIVIDE:
        case OP_FLOOR_DIVIDE:
        case OP_MODULO:
        case OP_POWER:
            FIRST = arithmetic(vm, (Opcode)instruction.opcode, SECOND, THIRD);
            break;
        case OP_NEGATE:
            FIRST = subtract(vm, integer_value(0), SECOND);
            break;
        case OP_NOT:
            FIRST = boolean_value(!holds(vm, SECOND));
            break;
        case OP_EQUAL:
            FIRST = boolean_value(equal(vm, SECOND, THIRD));
            break;
        case OP_NOT_EQUAL:
            FIRST = boolean_value(!equal(vm, SECOND, THIRD));
            break;
        case OP_LESS:
            FIRST = boolean_value(order(vm, SECOND, THIRD) < 0);
            break;
        case OP_LESS_OR_EQUAL:
            FIRST = boolean_value(order(vm, SECOND, THIRD) <= 0);
            break;
        case OP_CONTAINS:
            FIRST = boolean_value(value_contains(vm, SECOND, THIRD));
            break;
        case OP_JUMP:
            take_turn(vm);
            jump_if(frame, true, instruction.wide);
            break;
        case OP_JUMP_IF_TRUE:
            jump_if(frame, holds(vm, FIRST), instruction.wide);
            break;
        case OP_JUMP_IF_FALSE:
            jump_if(frame, !holds(vm, FIRST), instruction.wide);
            break;
        case OP_JUMP_IF_GIVEN:
            jump_if(frame, FIRST.type != VALUE_ABSENT, instruction.wide);
            break;
        case OP_NEXT:
            jump_if(frame, !advance(vm, &FIRST), instruction.wide);
            break;
        case OP_METHOD:
            choose_method(vm, &FIRST, module->constants.items[instruction.wide]);
            break;
        case OP_CALL:
            take_turn(vm);
            if (begin_call(vm, &FIRST, instruction.second, instruction.third)) {
                return;
            }
            frame = &vector_last(&vm->frames); /* a builtin that ran a script may have moved it */
            break;
        case OP_RETURN:
            leave_frame(vm, FIRST);
            return;
        case OP_TRY:
            vector_push(
                vm->arena, &vm->catchers,
                (Catcher){vm->frames.count, &FIRST, function->code.items + instruction.wide});
            break;
        case OP_END_TRY:
            vm->catchers.count--;
            break;
        case OP_THROW:
            throw_value(vm, FIRST);
        }
    }
}

void execute(Vm *vm, uint32_t frame_count) {
    while (vm->frames.count > frame_count) {
        execute_frame(vm);
    }
}
