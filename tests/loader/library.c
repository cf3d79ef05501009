/* What the specimens `needy` and `unlinked` call. */
void vendor_function(void);

void vendor_function(void)
{
}
