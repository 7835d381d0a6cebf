#include "google/protobuf/descriptor.pb-c.h"
#include "lib/codec/stored.h"
#include "services/gateway/embedded.h"
#include "services/gateway/openapi/openapi.h"

typedef Google__Protobuf__FileDescriptorProto proto_file;
typedef Google__Protobuf__SourceCodeInfo__Location location;

/* A location's path leads down from the file, by pairs of a field's number and an index in it.
 * Returns the full name of what it leads to, or NULL if that has none. */
static const char *name_at(struct arena *arena, const proto_file *file, const location *at)
{
    const ProtobufCMessage *scope = &file->base;
    const char *name = at->n_path % 2 == 0 ? file->package : NULL;
    for (size_t i = 0; name && i < at->n_path; i += 2) {
        const ProtobufCFieldDescriptor *list =
            protobuf_c_message_descriptor_get_field(scope->descriptor, (unsigned)at->path[i]);
        bool has_members =
            list->type == PROTOBUF_C_TYPE_MESSAGE && list->label == PROTOBUF_C_LABEL_REPEATED;
        const ProtobufCFieldDescriptor *member_name =
            has_members ? protobuf_c_message_descriptor_get_field_by_name(list->descriptor, "name")
                        : NULL;
        if (!member_name)
            return NULL;
        scope = G_STRUCT_MEMBER(ProtobufCMessage **, scope, list->offset)[at->path[i + 1]];
        name =
            arena_printf(arena, "%s.%s", name, G_STRUCT_MEMBER(char *, scope, member_name->offset));
    }
    return name;
}

static char *unwrap(struct arena *arena, const char *comment)
{
    /* Each row starts with the space that followed its slashes. */
    g_auto(GStrv) rows = g_strsplit(comment, "\n", -1);
    return g_strstrip(arena_adopt(arena, g_strjoinv("", rows), g_free));
}

GHashTable *comments_load(struct arena *arena)
{
    const Google__Protobuf__FileDescriptorSet *set = stored_unpack(
        arena, &google__protobuf__file_descriptor_set__descriptor, embedded_descriptors[0].content);
    GHashTable *comments = arena_map(arena);
    for (proto_file **file = set->file; file < set->file + set->n_file; file++) {
        for (size_t i = 0; i < (*file)->source_code_info->n_location; i++) {
            const location *at = (*file)->source_code_info->location[i];
            const char *name = at->leading_comments ? name_at(arena, *file, at) : NULL;
            if (name)
                g_hash_table_insert(comments, (void *)name, unwrap(arena, at->leading_comments));
        }
    }
    return comments;
}

const char *comments_find(GHashTable *comments, const char *name, const char *member)
{
    g_autofree char *key = g_strjoin(".", name, member, NULL);
    return g_hash_table_lookup(comments, key);
}

bool comment_says_required(const char *comment)
{
    return comment && g_str_has_prefix(comment, "Required");
}

static json_t *find_names(const char *text, const char *pattern)
{
    json_t *names = json_array();
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 0);
        json_array_append_new(names, json_string(name));
    }
    return names;
}

json_t *comment_reasons(const char *comment)
{
    return find_names(comment ? strstr(comment, "Reason") : NULL, "[A-Z]+(_[A-Z]+)+");
}

json_t *comment_kinds(const char *comment)
{
    return find_names(comment, "[a-z]+\\.[a-z_]+");
}
