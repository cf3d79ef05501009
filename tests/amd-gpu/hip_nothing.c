/* A library that tests load under the name of another. */
int hip_nothing;
