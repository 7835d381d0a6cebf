#include "lib/codec/decode.h"

#include "lib/codec/encode.h"
#include "lib/codec/field.h"
#include "lib/codec/json.h"
#include "lib/codec/stored.h"
#include "tests/unit/support/check.h"
#include "tests/unit/support/dice.h"
#include "tests/unit/support/message_types.h"

SUITE(round_trip);

static ProtobufCMessage *random_message(const ProtobufCMessageDescriptor *type);

/* The values lie on both sides of each change of msgpack's format. */
static void set_random_value(const ProtobufCFieldDescriptor *field, void *value)
{
    static const int64_t wide[] = {INT64_MIN,  INT32_MIN - 1LL,  -33,      -32, 0, 127, 128,
                                   UINT32_MAX, UINT32_MAX + 1LL, INT64_MAX};
    static const int32_t narrow[] = {INT32_MIN, -129, -1, 0, 255, 256, 65536, INT32_MAX};
    static const size_t sizes[] = {0, 1, 31, 32, 255, 256};
    static const char *const pieces[] = {"x", "é", "\"\n"};
    const ProtobufCEnumDescriptor *names = field->descriptor;
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT64:
        *(int64_t *)value = DICE_PICK(wide);
        break;
    case PROTOBUF_C_TYPE_INT32:
        *(int32_t *)value = DICE_PICK(narrow);
        break;
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)value = dice_one_in(2);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        *(int *)value = names->values[dice_between(0, (int)names->n_values - 1)].value;
        break;
    case PROTOBUF_C_TYPE_STRING: {
        const char *piece = DICE_PICK(pieces);
        *(const char **)value = repeat(piece, DICE_PICK(sizes));
        break;
    }
    default:
        *(ProtobufCMessage **)value = random_message(field->descriptor);
    }
}

static ProtobufCMessage *random_message(const ProtobufCMessageDescriptor *type)
{
    ProtobufCMessage *message = arena_alloc(&scratch, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    for (unsigned i = 0; i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        char *values = G_STRUCT_MEMBER_P(message, field->offset);
        size_t count = 1;
        if (field_is_list(field)) {
            count = (size_t)dice_between(0, 3);
            values = arena_alloc(&scratch, count, field_value_size(field));
            G_STRUCT_MEMBER(char *, message, field->offset) = values;
            G_STRUCT_MEMBER(size_t, message, field->quantifier_offset) = count;
        }
        if (field_has_presence(field))
            G_STRUCT_MEMBER(uint32_t, message, field->quantifier_offset) = field->id;
        for (size_t j = 0; j < count; j++)
            set_random_value(field, values + j * field_value_size(field));
    }
    return message;
}

static void expect_same(const char *name, const ProtobufCMessage *actual,
                        const ProtobufCMessage *expected)
{
    cr_assert(actual != NULL, "%s: not read back", name);
    expect_bytes(name, stored_pack(&scratch, actual), stored_pack(&scratch, expected));
}

static void expect_round_trips(const char *name, const ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    struct status status;
    struct bytes packed = encode_to_arena(&scratch, message);
    expect_same(name, decode_bytes(&scratch, type, packed, DECODE_STRICT, &status), message);
    expect_same(name, decode_bytes(&scratch, type, packed, DECODE_TOLERANT, &status), message);
    expect_same(name, stored_unpack(&scratch, type, stored_pack(&scratch, message)), message);
    expect_same(name, stored_unpack_text(&scratch, type, stored_pack_text(&scratch, message)),
                message);

    packed = encode_request_to_arena(&scratch, message);
    expect_same(name, decode_bytes(&scratch, type, packed, DECODE_STRICT, &status), message);
    struct bytes transcoded = {0};
    json_to_msgpack(&scratch, json_from_request(&scratch, message), &transcoded, &status);
    expect_bytes(name, transcoded, packed);
}

Test(round_trip, every_message_survives_every_codec)
{
    size_t count = 0;
    for (; message_types[count]; count++) {
        for (unsigned seed = 1; seed <= 20; seed++) {
            dice_seed(seed);
            expect_round_trips(text_of("%s, seed %u", message_types[count]->name, seed),
                               random_message(message_types[count]));
        }
        scratch_clear();
    }
    cr_expect(count >= 40, "the build listed only %zu messages", count);
}

Test(round_trip, the_contracts_use_only_what_the_codec_knows)
{
    static const ProtobufCType known[] = {PROTOBUF_C_TYPE_INT32,  PROTOBUF_C_TYPE_INT64,
                                          PROTOBUF_C_TYPE_BOOL,   PROTOBUF_C_TYPE_ENUM,
                                          PROTOBUF_C_TYPE_STRING, PROTOBUF_C_TYPE_MESSAGE};
    for (const ProtobufCMessageDescriptor *const *type = message_types; *type; type++) {
        cr_expect((*type)->n_fields <= 64, "%s has too many fields", (*type)->name);
        for (unsigned i = 0; i < (*type)->n_fields; i++) {
            const ProtobufCFieldDescriptor *field = &(*type)->fields[i];
            bool is_known = false;
            EACH (each, known)
                is_known |= field->type == *each;
            /* A oneof is one number or flag: the members of a larger one would share their place.
             */
            bool is_shared = i > 0 && field->offset == field[-1].offset;
            cr_expect(is_known && !is_shared &&
                          (!field_has_presence(field) || field->type == PROTOBUF_C_TYPE_INT64 ||
                           field->type == PROTOBUF_C_TYPE_BOOL),
                      "%s.%s", (*type)->name, field->name);
        }
    }
}
