package dev.granary.coordinator.session;

import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.monitor.SessionActivity;
import dev.granary.sql.session.SessionSettings;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One user's SQL session: a transaction and the settings of ALTER SESSION. One thread uses it at a time. */
public final class Session {
    private Caller caller;
    private final Transaction transaction;
    private final SessionActivity activity;
    private final Map<Long, BigDecimal> lastNumbers = new HashMap<>();
    private SessionSettings settings = SessionSettings.DEFAULT;
    private List<String> transportViolations = List.of();

    public Session(Caller caller, Transaction transaction, SessionActivity activity) {
        this.activity = activity;
        transaction.belongTo(activity);
        this.caller = caller;
        this.transaction = transaction;
    }

    public String user() {
        return caller.user();
    }

    /** The schema of unqualified names. */
    public String schema() {
        return settings.schemaOf(user());
    }

    /** Who sent the request that it is serving. */
    public Caller caller() {
        return caller;
    }

    /** For another request of the same user. */
    public void serve(Caller next) {
        caller = next;
    }

    public Transaction transaction() {
        return transaction;
    }

    public SessionActivity activity() {
        return activity;
    }

    /** By sequence id, what NEXTVAL last gave this session. */
    public Map<Long, BigDecimal> lastNumbers() {
        return lastNumbers;
    }

    /** What DBMS_TTS last found in this session. */
    public List<String> transportViolations() {
        return transportViolations;
    }

    public void transportViolations(List<String> found) {
        transportViolations = List.copyOf(found);
    }

    public SessionSettings settings() {
        return settings;
    }

    public void settings(SessionSettings changed) {
        settings = changed;
    }
}
