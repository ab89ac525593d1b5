package dev.granary.coordinator.retry;

import dev.granary.coordinator.encryption.WarehouseKeys;
import dev.granary.coordinator.session.Transaction;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Commit;
import dev.granary.protocol.catalog.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One try at a request that has an idempotency key. The request's commits are numbered and their ids follow from the
 * key, so the catalog lets each land once, whichever coordinator sends it. Their receipts say how far the script got.
 */
public final class Attempt implements AutoCloseable {
    /**
     * How far a request got in a lasting session, where a retry must not repeat uncommitted writes either.
     *
     * @param failure why the commit after the first {@code commits} failed, taking the transaction with it
     */
    record Progress(
            String fingerprint,
            List<Outcome> outcomes,
            int commits,
            @Nullable GranaryException failure) {}

    private final Catalog catalog;
    private final WarehouseKeys keys;
    private final Transaction transaction;
    private final String request;
    private final Supplier<String> fingerprint;
    private final Consumer<@Nullable Progress> onClose;
    private final List<Outcome> outcomes = new ArrayList<>();
    private final int repeated;
    private int commits;
    private int settled;
    private long additionsBefore;
    private long rowsBefore;
    private @Nullable GranaryException commitFailure;

    Attempt(
            Catalog catalog,
            WarehouseKeys keys,
            Transaction transaction,
            String request,
            Supplier<String> fingerprint,
            @Nullable Progress remembered,
            Consumer<@Nullable Progress> onClose) {
        this.catalog = catalog;
        this.keys = keys;
        this.transaction = transaction;
        this.request = request;
        this.fingerprint = fingerprint;
        this.onClose = onClose;
        readReceipts();
        if (remembered != null) {
            recall(remembered);
        }
        repeated = outcomes.size();
        markStatementStart();
        transaction.commitThrough(this::commit);
    }

    /** Whether an earlier try had any effect. */
    public boolean isReplay() {
        return commits > 0 || repeated > 0;
    }

    /** The outcome of the statement at this index, if an earlier try ran it and its effects stand. */
    public Optional<Outcome> earlier(int index) {
        return index < repeated ? Optional.of(outcomes.get(index)) : Optional.empty();
    }

    public void finished(int index, Outcome outcome) {
        // A statement that committed its own writes is already in a receipt.
        if (index == outcomes.size()) {
            outcomes.add(outcome);
        }
        markStatementStart();
    }

    @Override
    public void close() {
        transaction.commitThrough(catalog::commit);
        int end = commitFailure != null ? settled : outcomes.size();
        while (end > 0 && outcomes.get(end - 1).query()) {
            end--;
        }
        Progress progress = null;
        try {
            if (end > 0 || commitFailure != null) {
                List<Outcome> kept =
                        outcomes.stream().limit(end).map(Outcome::withoutRows).toList();
                progress = new Progress(fingerprint.get(), kept, commits, commitFailure);
            }
        } finally {
            onClose.accept(progress);
        }
    }

    private void readReceipts() {
        for (Optional<String> text = catalog.receiptOf(nextId());
                text.isPresent();
                text = catalog.receiptOf(nextId())) {
            Receipt receipt = Receipt.parse(text.get(), keys);
            requireSameRequest(receipt.fingerprint());
            outcomes.addAll(receipt.outcomes());
            commits++;
        }
        settled = outcomes.size();
    }

    private void recall(Progress remembered) {
        requireSameRequest(remembered.fingerprint());
        GranaryException failure = remembered.failure();
        if (failure != null && commits == remembered.commits()) {
            // Running COMMIT again would succeed on an empty transaction, and so hide the loss.
            throw failure;
        }
        remembered.outcomes().stream().skip(settled).forEach(outcomes::add);
    }

    private void requireSameRequest(String earlier) {
        if (!earlier.equals(fingerprint.get())) {
            throw new GranaryException(
                    ErrorCode.IDEMPOTENCY_KEY_REUSED, "This Idempotency-Key was already used for a different request");
        }
    }

    private void commit(Commit commit) {
        List<Outcome> covered = new ArrayList<>(outcomes.subList(settled, outcomes.size()));
        if (transaction.additions() > additionsBefore) {
            // DDL commits its own writes before it returns.
            covered.add(new Outcome(transaction.rowsAdded() - rowsBefore, false, null, false));
        }
        try {
            String receipt = new Receipt(
                            Receipt.VERSION,
                            fingerprint.get(),
                            UUID.randomUUID().toString(),
                            covered)
                    .text(keys);
            catalog.commit(new Commit(
                    nextId(), receipt, commit.preconditions(), commit.changes(), commit.locations(), commit.round()));
            requireOwn(receipt);
        } catch (GranaryException failure) {
            commitFailure = failure;
            throw failure;
        }
        // A commit may land after a failure: one that was overtaken, a resumable one, or maintenance after a conflict.
        commitFailure = null;
        outcomes.subList(settled, outcomes.size()).clear();
        outcomes.addAll(covered);
        settled = outcomes.size();
        commits++;
        markStatementStart();
    }

    /** The catalog accepts a known id without a word, and a duplicate on another coordinator may have sent it first. */
    private void requireOwn(String receipt) {
        String landed;
        try {
            landed = catalog.receiptOf(nextId()).orElseThrow();
        } catch (RuntimeException failure) {
            throw new GranaryException(
                    ErrorCode.COMMIT_UNKNOWN,
                    "The commit could not be confirmed; repeat the request with the same Idempotency-Key",
                    failure);
        }
        if (!landed.equals(receipt)) {
            requireSameRequest(Receipt.parse(landed, keys).fingerprint());
            throw Retries.inProgress();
        }
    }

    private void markStatementStart() {
        additionsBefore = transaction.additions();
        rowsBefore = transaction.rowsAdded();
    }

    private String nextId() {
        return request + "-" + commits;
    }
}
