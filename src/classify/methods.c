#include "classify/methods.h"

#include <string.h>

const ClassMethod class_methods[] = {
    [CLASSIFY_GRASP] = {"grasp", "GraSP on the logistic loss with a ridge.", 1,
                        CLASS_PROBLEM_KEYS GREEDY_KEYS "ridge"},
    [CLASSIFY_L1] = {"l1-logistic", "The same loss with the least l1 penalty that keeps within the sparsity.",
                     1, CLASS_PROBLEM_KEYS "sparsity ridge"},
    {0},
};

const ClassMethod *class_method_find(const char *name) {
    for (const ClassMethod *method = class_methods; method->name; method++)
        if (strcmp(method->name, name) == 0)
            return method;
    return NULL;
}

ClassifySettings classify_settings_of(const Settings *settings) {
    return (ClassifySettings){
        (ClassifyMethod)(class_method_find(settings->method) - class_methods), settings->sparsity,
        settings->ridge, settings->inner_step == UNSET ? UF_STEP_FULL : (uf_grasp_step)settings->inner_step,
        settings->debias == 1};
}
