#include "common/base/archive.h"
#include "tests/unit/check.h"

static void the_encoding_is_fixed(void **state)
{
    (void)state;
    struct writer writer = {0};
    write_uint(&writer, 624485);
    write_double(&writer, 1.5);
    write_span(&writer, span_of("ab"));
    static const char expected[] = "\xe5\x8e\x26\0\0\0\0\0\0\xf8\x3f\2ab";
    assert_true(
        span_equal(bytes_span(&writer.bytes), (struct span){expected, sizeof expected - 1}));
    ARRAY_FREE(writer.bytes);
}

static void every_cut_fails_and_the_whole_reads_back(void **state)
{
    (void)state;
    struct writer writer = {0};
    write_uint(&writer, UINT64_MAX);
    write_double(&writer, -INFINITY);
    write_span(&writer, span_of("text"));
    for (size_t size = 0; size <= writer.bytes.count; size++) {
        struct reader reader = {.rest = {writer.bytes.items, size}};
        bool same = read_uint(&reader) == UINT64_MAX && read_double(&reader) == -INFINITY &&
                    span_equal(read_span(&reader), span_of("text"));
        assert_int_equal(same, size == writer.bytes.count);
        assert_int_equal(reader.failed, !same);
    }
    ARRAY_FREE(writer.bytes);
}

static void a_count_cannot_outrun_the_input(void **state)
{
    (void)state;
    struct reader reader = {.rest = span_of("\3abcde")};
    assert_int_equal(read_count(&reader, 2), 0);
    assert_true(reader.failed);
}

static void gather(void *context, struct span piece)
{
    bytes_append(context, piece);
}

static void a_sink_gets_every_byte_in_bounded_pieces(void **state)
{
    (void)state;
    enum { VALUES = 1000000 };
    byte_array all = {0};
    struct writer writer = {.sink = gather, .context = &all};
    for (uint64_t i = 0; i < VALUES; i++)
        write_uint(&writer, i * i);
    writer_flush(&writer);
    assert_true(writer.bytes.capacity < all.count / 2);
    struct reader reader = {.rest = bytes_span(&all)};
    for (uint64_t i = 0; i < VALUES; i++)
        assert_true(read_uint(&reader) == i * i);
    ARRAY_FREE(writer.bytes);
    ARRAY_FREE(all);
}

static void a_section_gives_its_version_unless_that_is_newer(void **state)
{
    (void)state;
    struct writer writer = {0};
    write_section(&writer, "counts", 2);
    struct reader known = {.rest = bytes_span(&writer.bytes)}, older = known, other = known;
    assert_int_equal(read_section(&known, "counts", 3), 2);
    read_section(&older, "counts", 1);
    read_section(&other, "count", 3);
    assert_true(!known.failed && older.failed && other.failed);
    struct reader untagged = {.rest = span_of("x"), .untagged = true};
    assert_int_equal(read_section(&untagged, "counts", 3), 1);
    assert_int_equal(untagged.rest.size, 1);
    ARRAY_FREE(writer.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_section_gives_its_version_unless_that_is_newer),
        cmocka_unit_test(the_encoding_is_fixed),
        cmocka_unit_test(every_cut_fails_and_the_whole_reads_back),
        cmocka_unit_test(a_count_cannot_outrun_the_input),
        cmocka_unit_test(a_sink_gets_every_byte_in_bounded_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
