// The choice of variant, and the vector logarithm. The loops are tested through the model.
#include <float.h>
#include <stdlib.h>

#include "daemon/kernel/kernel.h"
#include "tests/unit/check.h"

static void logarithms_equal_the_c_library(void **unused)
{
    (void)unused;
    for (size_t v = 0; kernel_variant(v); v++)
        for (int step = 0; step < 20000; step++) {
            double x = pow(2, -1074.0 * step / 20000), near = step / 20000.0, logs[8];
            double row[8] = {0, 1, DBL_TRUE_MIN, x, near, 1 - x, 1 + near, M_SQRT1_2 + x};
            kernel_variant(v)->log((struct evidence){row, 1, NULL, 1, NULL}, 8, logs);
            for (size_t i = 0; i < 8; i++)
                assert_near(logs[i], log(row[i]),
                            row[i] > 0 ? 3 * DBL_EPSILON * fabs(log(row[i])) : 0);
        }
}

static void the_widest_variant_is_chosen_unless_one_is_forced(void **unused)
{
    (void)unused;
    size_t v = 0;
    for (; kernel_variant(v); v++) {
        setenv("NEXTSYM_KERNEL", kernel_variant(v)->name, 1);
        assert_ptr_equal(kernel_choose(64), kernel_variant(v));
    }
    unsetenv("NEXTSYM_KERNEL");
    assert_ptr_equal(kernel_choose(64), kernel_variant(v - 1));
    assert_string_equal(kernel_choose(2)->name, "baseline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logarithms_equal_the_c_library),
        cmocka_unit_test(the_widest_variant_is_chosen_unless_one_is_forced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
