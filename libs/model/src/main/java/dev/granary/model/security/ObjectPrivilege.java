package dev.granary.model.security;

/** What a user may do to one object. READ of a table or view is the same as SELECT. */
public enum ObjectPrivilege {
    SELECT,
    READ,
    WRITE,
    INSERT,
    UPDATE,
    DELETE,
    ALTER,
    INDEX,
    REFERENCES,
    FLASHBACK,
    EXECUTE
}
