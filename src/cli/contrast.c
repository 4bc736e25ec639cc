#include "cli/contrast.h"

#include <string.h>

static int method_slot(const Settings *settings) {
    int slot = 0;
    while (methods[slot] && !(settings->method && strcmp(methods[slot]->name, settings->method) == 0))
        slot++;
    return slot;
}

static bool same_value(const Key *key, const Settings *a, const Settings *b) {
    Value left = key_get(key, a), right = key_get(key, b);
    if (key_holds_text(key))
        return strcmp(left.text, right.text) == 0;
    return key->type <= KEY_FLAG ? left.integer == right.integer : left.real == right.real;
}

/* An optional key is a choice even where it has one value: other trials may go without. */
void contrast_add(Contrast *contrast, const Settings *settings) {
    Variation *variation = &contrast->by_method[method_slot(settings)];
    if (!variation->started)
        *variation = (Variation){true, settings_unset(), settings_unset()};
    for (const Key *key = keys; key < keys + key_count; key++) {
        if (key->scope < contrast->first_scope || key->scope == SCOPE_EXECUTION || !key_is_set(key, settings))
            continue;
        if (!key_is_set(key, &variation->first))
            key_put(key, &variation->first, key_get(key, settings));
        if (!same_value(key, &variation->first, settings) || key_is_optional(key))
            key_put(key, &variation->varies, key_get(key, settings));
    }
}

uf_error contrast_label(const Contrast *contrast, const Settings *settings) {
    const Variation *variation = &contrast->by_method[method_slot(settings)];
    uf_error label = {""};
    Word word;
    for (const Key *key = keys; key < keys + key_count; key++)
        if (key_is_set(key, settings) && key_is_set(key, &variation->varies))
            error_format(&label, "%s%s%s=%.60s", label.message, *label.message ? " " : "", key->name,
                         key_text(key, settings, &word));
    return label;
}
