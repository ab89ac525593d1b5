package dev.granary.cell;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.MoreExecutors;
import dev.granary.cell.index.IndexFiles;
import dev.granary.cell.index.SegmentBitmaps;
import dev.granary.cell.index.SegmentFilters;
import dev.granary.cell.segment.SegmentStore;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.BitmapTest;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.DeletionVector;
import dev.granary.protocol.cell.FragmentWire;
import dev.granary.protocol.cell.VectorExchange;
import dev.granary.protocol.channel.Statuses;
import dev.granary.protocol.codec.ModelCodec;
import dev.granary.protocol.wire.CellWire.Done;
import dev.granary.protocol.wire.IndexServiceGrpc;
import dev.granary.protocol.wire.IndexWire;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One cell's index filters and bitmaps over gRPC. */
final class IndexService extends IndexServiceGrpc.IndexServiceImplBase {
    private final CellService calls;
    private final SegmentFilters filters;
    private final SegmentBitmaps bitmaps;
    private final Executor workers;

    /** @param closing ends the builds that are under way or waiting */
    IndexService(CellService calls, SegmentStore store, Executor workers, Cancellation closing) {
        this.calls = calls;
        this.workers = workers;
        Cell cell = calls.named(store.folder().cellId());
        IndexFiles.Reader reader = (read, consumer) -> {
            closing.throwIfCancelled();
            Fragment query = new Fragment(List.of(new Fragment.Text("SELECT * FROM "), read), Set.of());
            cell.execute(query, Map.of(), false, closing, (rows, lastCheck) -> {
                consumer.accept(rows);
                lastCheck.run();
            });
        };
        Executor background = MoreExecutors.newSequentialExecutor(workers);
        this.filters = new SegmentFilters(store, reader, background);
        this.bitmaps = new SegmentBitmaps(store, reader, background);
    }

    @Override
    public void count(IndexWire.FilterRequest request, StreamObserver<IndexWire.CountAnswer> caller) {
        workers.execute(() -> Statuses.answer(caller, () -> {
            SegmentBitmaps.Answer answer = bitmaps.count(
                    readOf(request),
                    ModelCodec.decode(request.getTest(), BitmapTest.class),
                    request.getExact()
                            ? Maps.transformValues(request.getDeletedMap(), rows -> VectorExchange.decode(rows, false))
                            : null);
            return IndexWire.CountAnswer.newBuilder()
                    .putAllRows(answer.rows())
                    .setComplete(answer.complete())
                    .build();
        }));
    }

    @Override
    public void probe(IndexWire.FilterRequest request, StreamObserver<IndexWire.ProbeAnswer> caller) {
        workers.execute(() -> Statuses.answer(caller, () -> {
            SegmentFilters.Answer answer = filters.probe(readOf(request), request.getHashesList());
            return IndexWire.ProbeAnswer.newBuilder()
                    .addAllRuledOutSegmentIds(answer.ruledOut())
                    .setComplete(answer.complete())
                    .build();
        }));
    }

    @Override
    public void build(IndexWire.FilterRequest request, StreamObserver<Done> caller) {
        serve(request, caller, request.getBitmaps() ? bitmaps::build : filters::build);
    }

    @Override
    public void drop(IndexWire.FilterRequest request, StreamObserver<Done> caller) {
        serve(request, caller, request.getBitmaps() ? bitmaps::drop : filters::drop);
    }

    private void serve(IndexWire.FilterRequest request, StreamObserver<Done> caller, Consumer<TableRead> work) {
        workers.execute(() -> Statuses.answer(caller, () -> {
            work.accept(readOf(request));
            return Done.getDefaultInstance();
        }));
    }

    /** A filter has the keys of deleted rows too, since older snapshots still see those. */
    private TableRead readOf(IndexWire.FilterRequest request) {
        calls.named(request.getCellId());
        return FragmentWire.decode(request.getRead(), deletions -> DeletionVector.NONE);
    }
}
