#include "services/cli/stock/places.h"

json_t *places_request(struct cli *cli, struct arena *arena, const json_t *skus)
{
    const json_t *levels = request_levels(cli, arena, skus);
    if (!levels)
        return NULL;
    json_t *places = json_build(arena, "{}");
    for (size_t i = 0; i < json_array_size(skus); i++)
        json_object_set_new(places, json_string_value(json_array_get(skus, i)), json_object());
    for (size_t i = 0; i < json_array_size(levels); i++) {
        json_t *level = json_array_get(levels, i);
        json_object_set(json_object_get(places, member_text(level, "sku")),
                        member_text(level, "warehouse"), level);
    }
    return places;
}

const json_t *places_level(const json_t *places, const char *sku, const char *warehouse)
{
    return json_object_get(json_object_get(places, sku), warehouse);
}

const char *places_list_others(struct arena *arena, const json_t *places, const char *sku,
                               const char *warehouse, const char *rule)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    json_t *own = json_object_get(places, sku);
    const char *name = NULL;
    const json_t *level = NULL;
    json_object_foreach (own, name, level)
        if (!text_equal(name, warehouse) && (!rule || member_number(level, rule) > 0))
            g_ptr_array_add(names, (void *)name);
    return status_list(arena, (const char **)names->pdata, names->len);
}

const char *places_first(const json_t *places, const char *sku)
{
    const char *name = json_object_iter_key(json_object_iter(json_object_get(places, sku)));
    return name ? name : "";
}
