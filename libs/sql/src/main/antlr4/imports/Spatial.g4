// The packages that Oracle's spatial functions lie in.
grammar Spatial;

spatialPrefix : MDSYS '.' ((SDO_GEOM | SDO_UTIL) '.')? | (SDO_GEOM | SDO_UTIL) '.' ;

spatialWord : MDSYS | SDO_GEOM | SDO_UTIL ;

MDSYS : 'MDSYS'; SDO_GEOM : 'SDO_GEOM'; SDO_UTIL : 'SDO_UTIL';
