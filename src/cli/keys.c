/* Prints the reference page, which docs/keys.md is a copy of. */
#include "settings/keys.h"
#include "classify/methods.h"
#include "cli/cli.h"
#include "methods/registry.h"
#include "train/recipe.h"

#include <stdio.h>

static void print_keys(const char *title, KeyScope scope) {
    printf("\n## %s\n\n| key | default | takes | meaning |\n| --- | --- | --- | --- |\n", title);
    for (const Key *key = keys; key < keys + key_count; key++) {
        char values[200];
        key_describe(key, values, sizeof values);
        if (key->scope == scope)
            printf("| `%s` | %s | %s | %s |\n", key->name,
                   key->fallback       ? key->fallback
                   : key->default_note ? key->default_note
                                       : "",
                   values, key->help);
    }
}

/* Leaves the row open. */
static void print_method(const char *name, const char *summary, const char *read) {
    printf("| `%s` | %s |", name, summary);
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key->scope == SCOPE_MODEL && word_listed(read, key->name))
            printf(" `%s`", key->name);
}

static uf_status print_reference(const Arguments *arguments, uf_error *error) {
    (void)arguments, (void)error;
    puts("# Keys, methods and recipes\n\nThis page is the output of `unfold keys`. A key without a default "
         "may be `null`.");
    print_keys("The problem", SCOPE_PROBLEM);
    print_keys("The model and its training", SCOPE_MODEL);
    print_keys("Execution: no part of a trial's id", SCOPE_EXECUTION);

    puts("\n## Methods\n\n| method | what it is | its keys, besides the problem's |\n| --- | --- | --- |");
    for (const Method *const *method = methods; *method; method++) {
        print_method((*method)->name, (*method)->summary, (*method)->keys);
        if ((*method)->fast_defaults)
            printf("; under `fast`: %s", (*method)->fast_defaults);
        if ((*method)->gentle_up_to_db > 0)
            printf("; under `fast`, on synthetic signals up to %g dB, from %d steps: " GENTLE_DEFAULTS,
                   (*method)->gentle_up_to_db, GENTLE_LEAST_STEPS);
        puts(" |");
    }

    puts("\n## Methods that classify\n\n| method | what it is | its keys, besides the problem's |\n| --- | "
         "--- | --- |");
    for (const ClassMethod *method = class_methods; method->name; method++) {
        print_method(method->name, method->summary, method->keys);
        puts(" |");
    }

    puts("\n## Recipes\n\n| recipe | what it is | defaults | ignores |\n| --- | --- | --- | --- |");
    for (const Recipe *recipe = recipes; recipe->name; recipe++)
        printf("| `%s` | %s | %s | %s |\n", recipe->name, recipe->summary, recipe->defaults, recipe->ignores);
    return UF_OK;
}

const Command keys_command = {"keys", "", "List every key, method and recipe.", .run = print_reference};
