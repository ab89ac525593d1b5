package dev.granary.coordinator.mining;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.granary.arrow.ArrowValues;
import dev.granary.coordinator.query.StageRows;
import dev.granary.coordinator.statement.Execution;
import dev.granary.coordinator.statement.Features;
import dev.granary.coordinator.statement.Queries;
import dev.granary.coordinator.statement.Results;
import dev.granary.coordinator.statement.StatementResult;
import dev.granary.model.catalog.Account;
import dev.granary.model.catalog.MiningModel;
import dev.granary.model.error.Cancellation;
import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.redo.ObjectChange;
import dev.granary.model.type.Datum;
import dev.granary.protocol.catalog.Catalog;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.sql.mining.TrainModel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.arrow.vector.FieldVector;

/** Carries out CREATE MINING MODEL: reads a sample into the heap, trains on it, and commits the model. */
public final class MiningStatements {
    private static final int AT_ONCE = 2;

    /** What one training may hold. It is fixed, so that the sample does not depend on what else is running. */
    private static final long BUDGET_BYTES = Runtime.getRuntime().maxMemory() / 4 / AT_ONCE;

    /** Every service keeps the catalog in memory. */
    private static final int MAX_MODEL_BYTES = 2 << 20;

    private static final Duration POLL = Duration.ofMillis(50);

    private final Semaphore turns = new Semaphore(AT_ONCE);
    private final Catalog catalog;

    private MiningStatements(Catalog catalog) {
        this.catalog = catalog;
    }

    public static void addTo(Features features, Catalog catalog) {
        features.statement(TrainModel.class, new MiningStatements(catalog)::create);
    }

    private StatementResult create(TrainModel statement, Execution execution) {
        catalog.standing().requireWritable();
        execution.awaitAdmission();
        while (!Uninterruptibles.tryAcquireUninterruptibly(turns, POLL)) {
            execution.cancellation().throwIfCancelled();
        }
        execution.closeAtEnd(turns::release);

        Queries.Read<RowSample> read = execution
                .queries()
                .read(statement.query().rows(), rows -> sample(statement, rows, execution.cancellation()));
        Training training = new Training(statement, BUDGET_BYTES, execution.cancellation());
        MiningModel model = new MiningModel(
                statement.name(),
                ThreadLocalRandom.current().nextLong(),
                System.currentTimeMillis(),
                statement.recipe().algorithm(),
                statement.recipe().byName(),
                statement.sql(),
                training.learn(read.value()));
        if (ModelCodec.encode(model).size() > MAX_MODEL_BYTES) {
            throw new GranaryException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A model may take at most %d MiB; leave out long text, or ask for fewer categories or rules"
                            .formatted(MAX_MODEL_BYTES >> 20));
        }
        execution.cancellation().throwIfCancelled();
        // Its owner may have been dropped meanwhile.
        Account.named(execution.refreshed().state().snapshot(), model.name().schema());
        execution.define(List.of(new ObjectChange.PutObject(model, statement.replace())));
        return new Results.Done(0, read.stats(), training.notes());
    }

    private static RowSample sample(TrainModel statement, StageRows rows, Cancellation cancellation) {
        RowSample sample = new RowSample(statement.recipe(), statement.query(), BUDGET_BYTES, cancellation);
        while (rows.loadNextBatch()) {
            List<FieldVector> vectors = rows.getVectorSchemaRoot().getFieldVectors();
            int width = vectors.size() - 1;
            for (int row = 0; row < rows.getVectorSchemaRoot().getRowCount(); row++) {
                Datum[] values = new Datum[width];
                for (int i = 0; i < width; i++) {
                    Datum value = ArrowValues.datum(vectors.get(i), row);
                    values[i] = value instanceof Datum.Real real && !Double.isFinite(real.value()) ? Datum.NULL : value;
                }
                sample.add(
                        values,
                        ((Datum.Decimal) ArrowValues.datum(vectors.get(width), row))
                                .value()
                                .longValue());
            }
        }
        return sample;
    }
}
