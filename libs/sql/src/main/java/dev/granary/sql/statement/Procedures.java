package dev.granary.sql.statement;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.security.Rights;
import dev.granary.model.security.SystemPrivilege;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Every built-in procedure, with the privileges of which a caller needs one. Those that list none check their objects. */
public final class Procedures {
    private static final Map<String, List<SystemPrivilege>> RULES = new TreeMap<>();

    static {
        add("DBMS_CUBE", "BUILD");
        add("DBMS_ERRLOG", "CREATE_ERROR_LOG");
        add("DBMS_MVIEW", "EXPLAIN_REWRITE REFRESH");
        add("DBMS_MVIEW", "REFRESH_ALL_MVIEWS", SystemPrivilege.ALTER_ANY_MATERIALIZED_VIEW);
        add("DBMS_SNAPSHOT", "REFRESH");
        add("DBMS_SNAPSHOT", "REFRESH_ALL_MVIEWS", SystemPrivilege.ALTER_ANY_MATERIALIZED_VIEW);
        add("DBMS_REDACT", "ADD_POLICY DROP_POLICY ENABLE_POLICY DISABLE_POLICY");
        add(
                "DBMS_RESOURCE_MANAGER",
                "CREATE_PENDING_AREA CLEAR_PENDING_AREA VALIDATE_PENDING_AREA SUBMIT_PENDING_AREA"
                        + " CREATE_CONSUMER_GROUP UPDATE_CONSUMER_GROUP DELETE_CONSUMER_GROUP SET_CONSUMER_GROUP_MAPPING"
                        + " SET_INITIAL_CONSUMER_GROUP CREATE_PLAN UPDATE_PLAN DELETE_PLAN DELETE_PLAN_CASCADE SWITCH_PLAN"
                        + " CREATE_PLAN_DIRECTIVE UPDATE_PLAN_DIRECTIVE DELETE_PLAN_DIRECTIVE",
                SystemPrivilege.ADMINISTER_RESOURCE_MANAGER);
        add("DBMS_RESOURCE_MANAGER_PRIVS", "GRANT_SWITCH_CONSUMER_GROUP", SystemPrivilege.ADMINISTER_RESOURCE_MANAGER);
        add("DBMS_RESUMABLE", "ABORT", SystemPrivilege.ALTER_SYSTEM);
        add("DBMS_RLS", "ADD_POLICY DROP_POLICY ENABLE_POLICY");
        add("DBMS_SESSION", "SET_CONTEXT CLEAR_CONTEXT SET_IDENTIFIER CLEAR_IDENTIFIER");
        add("DBMS_STATS", "GATHER_TABLE_STATS GATHER_SCHEMA_STATS");
        add("DBMS_TTS", "TRANSPORT_SET_CHECK", SystemPrivilege.EXPORT_FULL_DATABASE);
    }

    private Procedures() {}

    public static Set<String> names() {
        return Collections.unmodifiableSet(RULES.keySet());
    }

    public static void require(String procedure, Rights caller) {
        List<SystemPrivilege> needed = RULES.get(procedure);
        if (needed == null) {
            throw new GranaryException(ErrorCode.NOT_SUPPORTED, "The procedure " + procedure + " is not supported");
        } else if (!needed.isEmpty()) {
            caller.require(needed.toArray(SystemPrivilege[]::new));
        }
    }

    private static void add(String packageName, String procedures, SystemPrivilege... needed) {
        for (String procedure : procedures.split(" ", -1)) {
            RULES.put(packageName + "." + procedure, List.of(needed));
        }
    }
}
