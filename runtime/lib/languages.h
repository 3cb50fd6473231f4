/* A grammar's sentences as values. */
#ifndef VLOT_LIB_LANGUAGES_H
#define VLOT_LIB_LANGUAGES_H

#include "runtime/language/probe.h"
#include "runtime/lib/argument.h"

/* languages.c */
Value count_language(const Call *call);
Value list_language(const Call *call);
Value sentences_value(Vm *vm, const Terms *sentences);
Value covering_value(Vm *vm, const TextRules *rules, const Covering *covering);

/* The distinct lines of the rules, as a list. */
Value lines_value(Vm *vm, const Rule *const *rules, uint32_t count);

#endif
