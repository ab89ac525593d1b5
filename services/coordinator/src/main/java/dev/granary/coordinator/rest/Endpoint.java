package dev.granary.coordinator.rest;

import static dev.granary.model.security.SystemPrivilege.ALTER_SYSTEM;
import static dev.granary.model.security.SystemPrivilege.CREATE_ANY_TABLE;
import static dev.granary.model.security.SystemPrivilege.CREATE_SESSION;
import static dev.granary.model.security.SystemPrivilege.CREATE_TABLE;
import static dev.granary.model.security.SystemPrivilege.EXPORT_FULL_DATABASE;
import static dev.granary.model.security.SystemPrivilege.IMPORT_FULL_DATABASE;
import static dev.granary.model.security.SystemPrivilege.SELECT_ANY_DICTIONARY;
import static dev.granary.model.security.SystemPrivilege.SYSBACKUP;
import static dev.granary.model.security.SystemPrivilege.SYSDG;

import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;

/** Every route of the REST API, with the privileges of which a caller needs one. Nothing else can be mounted. */
public enum Endpoint {
    // These list none, since each statement checks its own.
    SQL("POST", "/v1/sql"),
    LOAD("POST", "/v1/tables/:table/load"),
    OPEN_SESSION("POST", "/v1/sessions"),
    CLOSE_SESSION("DELETE", "/v1/sessions/:id"),
    TAKE_SNAPSHOT("POST", "/v1/snapshots"),
    RELEASE_SNAPSHOT("DELETE", "/v1/snapshots/:id"),
    LIST_TABLES("GET", "/v1/snapshots/:id/tables"),
    DESCRIBE_TABLE("GET", "/v1/snapshots/:id/columns"),
    SPLIT_QUERY("POST", "/v1/snapshots/:id/splits"),
    READ_SNAPSHOT("POST", "/v1/snapshots/:id/rows"),
    ISSUE_TOKEN("POST", "/v1/tokens", CREATE_SESSION),
    CREATE_API_TOKEN("PUT", "/v1/api-tokens/:name", CREATE_SESSION),
    DELETE_API_TOKEN("DELETE", "/v1/api-tokens/:name", CREATE_SESSION),
    PREVIEW_FILE("POST", "/v1/preview", CREATE_TABLE, CREATE_ANY_TABLE),
    LIST_STAGED("GET", "/v1/staging", CREATE_TABLE, CREATE_ANY_TABLE),
    PUT_STAGED("PUT", "/v1/staging/:name", CREATE_TABLE, CREATE_ANY_TABLE),
    GET_STAGED("GET", "/v1/staging/:name", CREATE_TABLE, CREATE_ANY_TABLE),
    DELETE_STAGED("DELETE", "/v1/staging/:name", CREATE_TABLE, CREATE_ANY_TABLE),
    DESCRIBE_STORAGE("GET", "/v1/storage", ALTER_SYSTEM, SELECT_ANY_DICTIONARY),
    SET_REDUNDANCY("POST", "/v1/storage/redundancy/:level", ALTER_SYSTEM),
    DRAIN("POST", "/v1/storage/cells/:id/drain", ALTER_SYSTEM),
    UNDRAIN("POST", "/v1/storage/cells/:id/undrain", ALTER_SYSTEM),
    SCRUB("POST", "/v1/storage/scrub", ALTER_SYSTEM),
    LIST_BACKUPS("GET", "/v1/backups", SYSBACKUP),
    START_JOB("PUT", "/v1/jobs/:name", SYSBACKUP, EXPORT_FULL_DATABASE, IMPORT_FULL_DATABASE),
    FIND_JOB("GET", "/v1/jobs/:name", SYSBACKUP, EXPORT_FULL_DATABASE, IMPORT_FULL_DATABASE),
    CANCEL_JOB("DELETE", "/v1/jobs/:name", SYSBACKUP, EXPORT_FULL_DATABASE, IMPORT_FULL_DATABASE),
    DESCRIBE_GUARD("GET", "/v1/guard", SYSDG, SELECT_ANY_DICTIONARY),
    LIST_SET_ASIDE("GET", "/v1/guard/set-aside", SYSDG),
    GET_SET_ASIDE("GET", "/v1/guard/set-aside/:segment", SYSDG),
    OBSERVE("POST", "/v1/guard/observe", SYSDG),
    GUARD_COMMAND("POST", "/v1/guard/:command", SYSDG);

    private final String method;
    private final String path;

    @SuppressWarnings("ImmutableEnumChecker") // It is never changed or handed out.
    private final SystemPrivilege[] privileges;

    Endpoint(String method, String path, SystemPrivilege... privileges) {
        this.method = method;
        this.path = path;
        this.privileges = privileges;
    }

    public String method() {
        return method;
    }

    /** With {@code :name} for each part that varies. */
    public String path() {
        return path;
    }

    boolean needsPrivilege() {
        return privileges.length > 0;
    }

    void require(Rights caller) {
        caller.require(privileges);
    }

    /** Whether it changes something or hands out data, rather than being what a monitor polls. */
    boolean isAudited() {
        return needsPrivilege()
                && (method.equals("GET") ? this == GET_STAGED || this == GET_SET_ASIDE : this != OBSERVE);
    }
}
