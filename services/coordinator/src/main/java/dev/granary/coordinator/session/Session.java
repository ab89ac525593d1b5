package dev.granary.coordinator.session;

import dev.granary.coordinator.auth.Caller;
import dev.granary.coordinator.monitor.SessionActivity;
import dev.granary.model.catalog.ResourceRules;
import dev.granary.sql.kafka.BatchRows;
import dev.granary.sql.session.SessionSettings;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One user's SQL session: a transaction and the settings of ALTER SESSION. One thread uses it at a time. */
public final class Session {
    private Caller caller;
    private final Transaction transaction;
    private final SessionActivity activity;
    private final Map<Long, BigDecimal> lastNumbers = new HashMap<>();
    private SessionSettings settings = SessionSettings.DEFAULT;
    private List<String> transportViolations = List.of();
    private @Nullable ResourceRules pendingArea;
    private @Nullable BatchRows batch;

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

    /** What DBMS_RESOURCE_MANAGER is editing in this session. */
    public @Nullable ResourceRules pendingArea() {
        return pendingArea;
    }

    public void pendingArea(@Nullable ResourceRules draft) {
        pendingArea = draft;
    }

    /** The rows that a feed's statements read. */
    public @Nullable BatchRows batch() {
        return batch;
    }

    public void batch(@Nullable BatchRows rows) {
        batch = rows;
    }

    public SessionSettings settings() {
        return settings;
    }

    public void settings(SessionSettings changed) {
        settings = changed;
    }
}
