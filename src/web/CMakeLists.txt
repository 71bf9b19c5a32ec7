mavloom_layer(web USES base os dialect monitor link node report
  PRIVATE fmt::fmt $<BUILD_INTERFACE:Boost::headers> Threads::Threads)
mavloom_embed_page(mavloom_web live)
# Each file stays an object of its own, so that a program with one site does not link the other, and
# a change to a site does not compile Boost.Beast again.
set_target_properties(mavloom_web PROPERTIES UNITY_BUILD OFF)
