// Symbols in the manner of GPU libraries' kernels, mangled by the real compiler.
#include <array>
#include <cstddef>
#include <iosfwd>
#include <string>
#include <utility>

namespace tensors
{
template <typename Scalar> struct AddFunctor {
};

template <int Width, typename Functor, typename Pointers>
__attribute__((used)) void elementwise_kernel(int /*count*/, Functor /*functor*/, Pointers /*data*/)
{
}

template <std::size_t Index> struct TileOfTheBlockwiseMatrixProduct {
};

template <typename... Tiles> struct Pipeline {
};

template <typename Plan> __attribute__((used)) auto gemm_kernel(const Plan *plan) -> decltype(plan)
{
    return plan;
}

template <std::size_t... Indices> auto plan(std::index_sequence<Indices...> /*indices*/)
{
    return gemm_kernel<Pipeline<TileOfTheBlockwiseMatrixProduct<Indices>...>>(nullptr);
}

void launch(std::ostream &log, const std::string &name);

void launch(std::ostream & /*log*/, const std::string & /*name*/)
{
    elementwise_kernel<4>(0, AddFunctor<float>{}, std::array<char *, 3>{});
    elementwise_kernel<2>(
        0, [](double value) { return value; }, std::array<char *, 2>{});
    plan(std::make_index_sequence<100>{});
    plan(std::make_index_sequence<500>{});
}
} // namespace tensors

int main()
{
    return 0;
}
