// The interpreter's memory and failures.
#include "reference/interpreter.h"

#include <string.h>

void interpreter_initialize(Interpreter *interpreter, Arena *heap, Arena *lasting) {
    *interpreter = (Interpreter){
        .context = {.arena = heap}, .types = {.arena = lasting}, .stack_start = (uintptr_t)__builtin_frame_address(0)};
}

void interpreter_free(Interpreter *interpreter) {
    FOR_EACH(buffer, interpreter->temporaries) buffer_free(buffer);
    context_free(&interpreter->context);
}

bool interpreter_blame(Interpreter *interpreter, Span span) {
    interpreter->failed_at = span;
    return false;
}

bool interpreter_fail(Interpreter *interpreter, Span span, const char *reason) {
    context_fail(&interpreter->context, reason);
    return interpreter_blame(interpreter, span);
}

bool interpreter_take_turn(Interpreter *interpreter, Span span) {
    if (interpreter->turns_max == 0) return true;
    if (++interpreter->turns <= interpreter->turns_max &&
        arena_used(interpreter->context.arena) <= COMPILE_TIME_BYTES_MAX)
        return true;
    return interpreter_fail(interpreter, span, "this takes too long to work out at compile time; is it endless?");
}

void *temporary(Interpreter *interpreter, size_t size) {
    if (interpreter->temporary_count == interpreter->temporaries.count)
        VECTOR_PUSH(interpreter->types.arena, &interpreter->temporaries, (Buffer){0});
    return memset(buffer_reserve(&interpreter->temporaries.items[interpreter->temporary_count++], size), 0, size);
}

void *store(Interpreter *interpreter, const Type *type, void *place, const void *value) {
    memcpy(place, value, type->size);
    if (type->holds_container) value_relocate(interpreter->context.arena, type, place);
    return place;
}

void *store_on_heap(Interpreter *interpreter, const Type *type, const void *value) {
    return store(interpreter, type, arena_allocate(interpreter->context.arena, type->size), value);
}

const Type *tuple_type(Interpreter *interpreter, ExpressionList expressions) {
    Field *fields = temporary(interpreter, expressions.count * sizeof *fields);
    for (uint32_t i = 0; i < expressions.count; i++)
        fields[i] = (Field){.name = "", .type = expressions.items[i]->type};
    const Type *type = type_record(&interpreter->types, fields, expressions.count);
    interpreter->temporary_count--;
    return type;
}

Frame frame_create(Interpreter *interpreter, Scope scope) {
    return (Frame){.interpreter = interpreter, .locals = temporary(interpreter, scope.count * sizeof(Binding))};
}
