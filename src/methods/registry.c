#include "methods/registry.h"

#include "base/text.h"

// clang-format off
#define EACH_METHOD(ROW) \
    ROW(lista)           \
    ROW(lista_cp)        \
    ROW(lista_ss)        \
    ROW(lista_cpss)      \
    ROW(alista)          \
    ROW(tilista)         \
    ROW(hyperlista)      \
    ROW(lamp)            \
    ROW(lvamp)           \
    ROW(nlista)          \
    ROW(ista)            \
    ROW(fista)           \
    ROW(lasso)           \
    ROW(grasp)           \
    ROW(cosamp)          \
    ROW(oracle)
// clang-format on

#define DECLARE(name) extern const Method name##_method;
#define ADDRESS(name) &name##_method,

EACH_METHOD(DECLARE)

const Method *const methods[] = {EACH_METHOD(ADDRESS) NULL};

_Static_assert(sizeof methods / sizeof(const Method *) <= MAX_METHODS, "raise MAX_METHODS");

const Method *method_find(const char *name) {
    const Method *const *method = methods;
    while (*method && !names_match((*method)->name, name))
        method++;
    return *method;
}
