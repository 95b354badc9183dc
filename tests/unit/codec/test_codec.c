#include "proto/codec/pack.h"
#include "proto/codec/request.h"
#include "tests/unit/check.h"

// One value of every type and width that msgpack-c writes, in a map.
static struct packer every_type(size_t *values)
{
    static const size_t sizes[] = {0, 1, 2, 4, 8, 15, 16, 31, 32, 255, 256, 65536};
    static char filler[65536];
    struct packer packer = {0};
    struct list list = {0};
    *values = 3;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        uint32_t size = (uint32_t)sizes[i];
        pack_symbol(list_item(&list), (struct span){filler, size});
        pack_bytes(list_item(&list), (struct span){filler, size});
        pack_object(list_item(&list),
                    &(msgpack_object){MSGPACK_OBJECT_EXT, .via.ext = {1, size, filler}});
        pack_int(list_item(&list), -(int64_t)size * size);
        pack_uint(list_item(&list), (uint64_t)size * size);
        pack_array(list_item(&list), size);
        for (size_t nil = 0; nil < size; nil++)
            pack_nil(&list.items);
        pack_map(list_item(&list), size);
        for (size_t flag = 0; flag < (size_t)2 * size; flag++)
            pack_bool(&list.items, flag % 2);
        *values += 7 + 3 * size;
    }
    struct map map = map_begin(&packer);
    pack_list(map_key(&map, "all"), &list);
    packer_free(&list.items);
    return packer;
}

static void only_a_whole_value_is_counted(void **state)
{
    (void)state;
    size_t values;
    struct packer packer = every_type(&values);
    assert_int_equal(unpack_count(packer_span(&packer)), values);
    for (size_t size = 0; size < packer.buffer.size; size += 1 + size / 50)
        assert_int_equal(unpack_count(span_slice(packer_span(&packer), 0, size)), 0);
    pack_nil(&packer);
    assert_int_equal(unpack_count(packer_span(&packer)), 0);
    assert_int_equal(unpack_count(span_of("\xdd\x7f\xff\xff\xff")), 0);
    packer_free(&packer);
}

static void an_integer_is_its_decimal_text(void **state)
{
    (void)state;
    char digits[DECIMAL_BYTES];
    struct span text;
    msgpack_object least = {MSGPACK_OBJECT_NEGATIVE_INTEGER, .via.i64 = INT64_MIN};
    assert_true(object_symbol(&least, digits, &text));
    assert_true(span_equal(text, span_of("-9223372036854775808")));
    msgpack_object most = {MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = UINT64_MAX};
    assert_true(object_symbol(&most, digits, &text));
    assert_true(span_equal(text, span_of("18446744073709551615")));
}

static void quoted_text_is_short_and_safe_to_print(void **state)
{
    (void)state;
    assert_string_equal(quote(span_of("é\x1b[0m\xff\xc2\x9b")).text,
                        "\"é\\x1b[0m\\xff\\xc2\\x9b\"");
    static const char zeros[1000];
    struct quoted quoted = quote((struct span){zeros, sizeof zeros});
    assert_string_equal(quoted.text + strlen(quoted.text) - 8, "\\x00...\"");
}

static void every_default_is_within_its_range(void **state)
{
    (void)state;
    for (enum op op = 0; op < OP_COUNT; op++) {
        assert_int_equal(op_find(span_of(op_specs[op].name)), op);
        for (const struct param *param = op_specs[op].params; param->help; param++) {
            const struct field_spec *spec = &field_specs[param->field];
            assert_ptr_equal(op_param(op, span_of(spec->name)), param);
            if (param->need == NEED_DEFAULTED &&
                (spec->type == TYPE_INT || spec->type == TYPE_REAL))
                assert_true(param->fallback >= spec->least && param->fallback <= spec->most);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_whole_value_is_counted),
        cmocka_unit_test(an_integer_is_its_decimal_text),
        cmocka_unit_test(quoted_text_is_short_and_safe_to_print),
        cmocka_unit_test(every_default_is_within_its_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
