<!-- A swing, with tags that Worldcue only keeps. -->
<model bxd="http://dao.deeptown.org/bxd/model.bxd" xmlns:shop="urn:example:shop">
    <body name="сиденье" shop:price="12">
        <position x="0.5" y="-2"/>
        <mass_data>
            <mass value="3"/>
        </mass_data>
        <geometry>
            <geom type="box" width="0.3" height="0.05" depth="0.6"/>
        </geometry>
        <?editor fold?>
        <paint>Red, <b>twice</b>.</paint>
    </body>
    <joint type="hinge" body2="сиденье">
        <axis z="1"/>
        <limits lower="-80" upper="60"/>
    </joint>
</model>
