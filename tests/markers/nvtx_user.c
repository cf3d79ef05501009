/* Every form of NVTX's ranges and marks, through NVIDIA's own headers. Prints the levels. */
#include <stdio.h>

/* They are absent where the rig is not installed and this file is only linted. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

static nvtxEventAttributes_t event(nvtxMessageType_t type, nvtxMessageValue_t message)
{
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = (int32_t)type,
                                   .message = message};
}

static void use_default_domain(void)
{
    nvtxEventAttributes_t ascii = event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){"ex"});
    nvtxEventAttributes_t nameless = event(NVTX_MESSAGE_UNKNOWN, (nvtxMessageValue_t){"unused"});
    printf("%d ", nvtxRangePushA("a"));
    printf("%d ", nvtxRangePushW(L"w\u00e9\u20ac\U0001f600"));
    printf("%d ", nvtxRangePushEx(&ascii));
    nvtxRangeId_t ranges[3];
    ranges[0] = nvtxRangeStartA("range a");
    ranges[1] = nvtxRangeStartW(L"range w");
    ranges[2] = nvtxRangeStartEx(&ascii);
    nvtxMarkA("mark a");
    nvtxMarkW(L"mark w");
    nvtxMarkEx(&nameless);
    for (int i = 0; i < 3; i++) {
        printf("%d ", nvtxRangePop());
        nvtxRangeEnd(ranges[i]);
    }
}

static void use_domains(void)
{
    nvtxDomainHandle_t one = nvtxDomainCreateA("one");
    nvtxDomainHandle_t two = nvtxDomainCreateW(L"two");
    nvtxEventAttributes_t first =
        event(NVTX_MESSAGE_TYPE_REGISTERED,
              (nvtxMessageValue_t){.registered = nvtxDomainRegisterStringA(one, "first")});
    nvtxEventAttributes_t second =
        event(NVTX_MESSAGE_TYPE_REGISTERED,
              (nvtxMessageValue_t){.registered = nvtxDomainRegisterStringW(two, L"second")});
    nvtxEventAttributes_t wide =
        event(NVTX_MESSAGE_TYPE_UNICODE, (nvtxMessageValue_t){.unicode = L"wide"});
    printf("%d ", nvtxDomainRangePushEx(one, &first));
    printf("%d ", nvtxDomainRangePushEx(two, &second));
    nvtxDomainRangeEnd(two, nvtxDomainRangeStartEx(two, &wide));
    printf("%d\n", nvtxDomainRangePop(nvtxDomainCreateA("one")));
    nvtxDomainMarkEx(one, &wide);
    nvtxNameOsThreadA(0, "ignored");
    nvtxDomainDestroy(one);
}

int main(void)
{
    use_default_domain();
    use_domains();
    return 0;
}
#endif
