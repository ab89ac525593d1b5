package dev.granary.trino;

import io.airlift.slice.SizeOf;
import io.trino.spi.HostAddress;
import io.trino.spi.connector.ConnectorSplit;
import java.util.List;

/** All the rows of a query that Granary's coordinator must run. Only Trino's coordinator has the credentials for that. */
public record QuerySplit(String sql, HostAddress coordinator) implements ConnectorSplit {
    @Override
    public boolean isRemotelyAccessible() {
        return false;
    }

    @Override
    public List<HostAddress> getAddresses() {
        return List.of(coordinator);
    }

    @Override
    public long getRetainedSizeInBytes() {
        return SizeOf.estimatedSizeOf(sql);
    }
}
