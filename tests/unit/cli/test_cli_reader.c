#include "tests/unit/check.h"

#include <stdio.h>
#include <unistd.h>

#include "client/cli/reader/reader.h"

static void describe(const struct chunk *chunk, FILE *out)
{
    ARRAY_EACH (record, chunk->records)
        fprintf(out, "%d:%.*s/%.*s ", (int)record->line, SPAN_ARGS(record->symbol),
                SPAN_ARGS(record->label));
    fputs(chunk->ends_sequence ? "| " : "", out);
    fputs(chunk->last ? "." : "", out);
}

// Reads labelled text from a pipe, which is given `step` bytes at a time.
static void expect_records(struct span text, size_t step, const char *expected)
{
    int ends[2];
    char path[32], found[256] = "";
    assert_int_equal(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    FILE *out = fmemopen(found, sizeof found, "w");
    struct input_reader reader;
    struct chunk chunk = {0};
    struct status status;
    assert_true(reader_open(&reader, &labelled_format, path, NULL, &status));
    for (size_t at = 0, size; !reader.finished; at += step) {
        struct span part = span_slice(text, at, step);
        assert_int_equal(part.size ? write(ends[1], part.data, part.size) : close(ends[1]),
                         part.size);
        assert_true(reader_fill(&reader, &status));
        while (reader_cut(&reader, true, &size)) {
            assert_true(reader_take(&reader, size, &chunk, &status));
            describe(&chunk, out);
        }
    }
    fclose(out);
    assert_string_equal(found, expected);
    chunk_free(&chunk);
    reader_close(&reader);
    close(ends[0]);
}

static void records_do_not_depend_on_how_input_arrives(void **state)
{
    (void)state;
    struct span text = span_of("\xef\xbb\xbfTime\tN\r\n flies \tV\r\n\r\né\tX\rend\tY");
    for (size_t step = 1; step <= text.size; step++)
        expect_records(text, step, "1:Time/N 2:flies/V | 4:é/X 5:end/Y .");
}

static void an_empty_file_has_a_last_chunk(void **state)
{
    (void)state;
    expect_records(span_of(""), 1, ".");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_do_not_depend_on_how_input_arrives),
        cmocka_unit_test(an_empty_file_has_a_last_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
