package dev.granary.coordinator.transport;

import dev.granary.coordinator.session.Sessions;
import dev.granary.coordinator.session.Transaction;
import dev.granary.coordinator.session.Writes;
import dev.granary.coordinator.statement.StatementRunner;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.Commit;
import dev.granary.model.security.BuiltIn;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.job.JobClient;
import dev.granary.protocol.wire.CheckedCommitServiceGrpc;
import dev.granary.protocol.wire.CommitOffer;
import dev.granary.protocol.wire.CommitVerdict;
import io.grpc.stub.StreamObserver;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jboss.logging.Logger;

/** Makes the backup service's commits that could break a constraint, and checks them as it does a statement's. */
public final class CommitChecker {
    private static final Logger LOG = Logger.getLogger(CommitChecker.class);

    private final JobClient jobs;
    private final Catalog catalog;
    private final Sessions sessions;
    private final StatementRunner statements;
    private long answersAtFailure;

    public CommitChecker(JobClient jobs, Catalog catalog, Sessions sessions, StatementRunner statements) {
        this.jobs = jobs;
        this.catalog = catalog;
        this.sessions = sessions;
        this.statements = statements;
    }

    /**
     * Makes one commit, if one is waiting. It throws nothing. A warehouse need not have a backup service, so it is asked
     * only once it has answered a request about a job, and until it cannot be reached.
     */
    public void poll() {
        long answers = jobs.answers();
        if (answers == answersAtFailure) {
            return;
        }
        Call call = new Call();
        try {
            StreamObserver<CommitVerdict> verdicts =
                    CheckedCommitServiceGrpc.newStub(jobs.channel()).take(call);
            call.offer.get().ifPresent(offer -> verdicts.onNext(judge(offer, call.cancellation)));
            verdicts.onCompleted();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RuntimeException failure) {
            answersAtFailure = answers;
            LOG.debug("The backup service could not be asked for commits", failure);
        }
    }

    private CommitVerdict judge(CommitOffer offer, Cancellation cancellation) {
        try (Sessions.Lease lease = sessions.trusted(BuiltIn.ADMIN)) {
            Commit offered = ModelCodec.decode(offer.getCommit(), Commit.class);
            Transaction transaction = lease.session().transaction();
            // The files were written under the backup service's pin, which is the older.
            transaction.commitThrough(checked -> catalog.commit(new Commit(
                    offered.id(),
                    offered.receipt(),
                    checked.preconditions(),
                    checked.changes(),
                    checked.locations(),
                    offered.round())));
            statements.begin(lease.session(), cancellation);
            transaction.add(new Writes(offered.preconditions(), offered.changes(), offered.locations()));
            transaction.commit();
            return CommitVerdict.getDefaultInstance();
        } catch (RuntimeException failure) {
            GranaryException error = GranaryException.from(failure);
            if (error.code() == ErrorCode.INTERNAL_ERROR) {
                LOG.error("A commit of the backup service failed", failure);
            }
            return CommitVerdict.newBuilder()
                    .setErrorCode(error.code().name())
                    .setErrorMessage(error.getMessage())
                    .build();
        }
    }

    private static final class Call implements StreamObserver<CommitOffer> {
        final CompletableFuture<Optional<CommitOffer>> offer = new CompletableFuture<>();
        final Cancellation cancellation = new Cancellation();

        @Override
        public void onNext(CommitOffer offered) {
            offer.complete(Optional.of(offered));
        }

        @Override
        public void onError(Throwable failure) {
            offer.completeExceptionally(failure);
            cancellation.cancel();
        }

        @Override
        public void onCompleted() {
            offer.complete(Optional.empty());
        }
    }
}
