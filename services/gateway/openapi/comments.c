#include "services/gateway/openapi/comments.h"

#include "google/protobuf/descriptor.pb-c.h"
#include "lib/codec/stored.h"
#include "services/gateway/embedded.h"

/* A source location is a path of field numbers in descriptor.proto, each with an index. */
enum {
    FILE_MESSAGE = 4,
    FILE_ENUM = 5,
    FILE_SERVICE = 6,
    MESSAGE_MESSAGE = 3,
    MESSAGE_ENUM = 4,
    /* A message's field, an enum's value, or a service's method. */
    MEMBER = 2,
};

typedef Google__Protobuf__FileDescriptorProto proto_file;

struct comments {
    struct arena *arena;
    GHashTable *by_name;
};

/* What a path has led to so far. At most one of the four is set. */
struct scope {
    const char *name;
    const proto_file *file;
    const Google__Protobuf__DescriptorProto *message;
    const Google__Protobuf__EnumDescriptorProto *enumeration;
    const Google__Protobuf__ServiceDescriptorProto *service;
};

/* The result has only its short name, or none if it is not something that we describe. */
static struct scope descend(struct scope from, int32_t field, int32_t index)
{
    struct scope to = {0};
    if (from.file && field == FILE_MESSAGE)
        to.message = from.file->message_type[index];
    else if (from.file && field == FILE_ENUM)
        to.enumeration = from.file->enum_type[index];
    else if (from.file && field == FILE_SERVICE)
        to.service = from.file->service[index];
    else if (from.message && field == MESSAGE_MESSAGE)
        to.message = from.message->nested_type[index];
    else if (from.message && field == MESSAGE_ENUM)
        to.enumeration = from.message->enum_type[index];
    else if (from.message && field == MEMBER)
        to.name = from.message->field[index]->name;
    else if (from.enumeration && field == MEMBER)
        to.name = from.enumeration->value[index]->name;
    else if (from.service && field == MEMBER)
        to.name = from.service->method[index]->name;

    if (to.message)
        to.name = to.message->name;
    else if (to.enumeration)
        to.name = to.enumeration->name;
    else if (to.service)
        to.name = to.service->name;
    return to;
}

static const char *name_at(struct arena *arena, const proto_file *file, const int32_t *path,
                           size_t size)
{
    struct scope scope = {.file = file};
    const char *name = size % 2 == 0 ? file->package : NULL;
    for (size_t i = 0; name && i < size; i += 2) {
        scope = descend(scope, path[i], path[i + 1]);
        name = scope.name ? arena_printf(arena, "%s.%s", name, scope.name) : NULL;
    }
    return name;
}

static const char *unwrap(struct arena *arena, const char *comment)
{
    char *text = arena_alloc(arena, strlen(comment) + 1, 1);
    /* Each line starts with the space that followed its slashes. */
    for (char *out = text; *comment; comment++)
        if (*comment != '\n')
            *out++ = *comment;
    return g_strstrip(text);
}

static void add_file(comments *comments, const proto_file *file)
{
    for (size_t i = 0; i < file->source_code_info->n_location; i++) {
        const Google__Protobuf__SourceCodeInfo__Location *at = file->source_code_info->location[i];
        const char *name =
            at->leading_comments ? name_at(comments->arena, file, at->path, at->n_path) : NULL;
        if (name)
            g_hash_table_insert(comments->by_name, (void *)name,
                                (void *)unwrap(comments->arena, at->leading_comments));
    }
}

comments *comments_load(struct arena *arena)
{
    const struct embedded_file *packed = &embedded_descriptors[0];
    const Google__Protobuf__FileDescriptorSet *set =
        stored_unpack(arena, &google__protobuf__file_descriptor_set__descriptor,
                      (struct bytes){(const char *)packed->data, packed->size});
    g_assert(set);
    comments *comments = ARENA_NEW(arena, struct comments);
    *comments = (struct comments){arena, arena_map(arena)};
    for (size_t i = 0; i < set->n_file; i++)
        add_file(comments, set->file[i]);
    return comments;
}

const char *comments_find(const comments *comments, const char *name, const char *member)
{
    return g_hash_table_lookup(
        comments->by_name, member ? arena_printf(comments->arena, "%s.%s", name, member) : name);
}
