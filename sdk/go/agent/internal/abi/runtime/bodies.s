// Lets the functions without bodies compile for any target, which is what editors do.
