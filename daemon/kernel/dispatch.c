// Chooses among the variants of the kernels.
#include "daemon/kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

extern const struct kernel kernel_reference, kernel_baseline, kernel_avx2, kernel_avx512;

size_t kernel_stride(size_t states)
{
    return states <= 2 ? 2 : states <= 4 ? 4 : (states + 7) / 8 * 8;
}

// The compiler's run-time library asks the CPU once, as the program starts.
const struct kernel *kernel_variant(size_t number)
{
    const struct kernel *variants[4] = {&kernel_reference, &kernel_baseline};
#ifdef X86_VARIANTS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        variants[2] = &kernel_avx2;
    if (variants[2] && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        variants[3] = &kernel_avx512;
#endif
    return number < sizeof variants / sizeof *variants ? variants[number] : NULL;
}

const struct kernel *kernel_choose(size_t stride)
{
    const char *forced = getenv("NEXTSYM_KERNEL");
    for (size_t number = 0;; number++) {
        const struct kernel *kernel = kernel_variant(number), *wider = kernel_variant(number + 1);
        if (!wider || wider->lanes > stride || (forced && strcmp(forced, kernel->name) == 0))
            return kernel;
    }
}
