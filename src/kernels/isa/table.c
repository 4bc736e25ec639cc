#include "kernels/isa/vector.h"

#define QUOTE_EXPANDED(word) #word
#define QUOTE(word) QUOTE_EXPANDED(word)

const Kernels KERNEL(kernels) = {
    .name = QUOTE(KERNEL_SET),
    .dense_product = KERNEL(dense_product),
    .sparse_product = KERNEL(sparse_product),
    .sampled_product = KERNEL(sampled_product),
    .product_backward = KERNEL(product_backward),
    .shrink = KERNEL(shrink),
    .adam = KERNEL(adam),
    .dot = KERNEL(dot),
    .sum = KERNEL(sum),
};
